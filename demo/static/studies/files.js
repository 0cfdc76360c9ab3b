// The files that a new study is made from. The server says what each seems to be, and the owner can correct it.

const KINDS = { outputs: "A system's outputs", samples: "Samples", scenario: "A scenario" };
const ROLES = ["context", "system", "item", "dialogue", "target", "profile", "knowledge", "field", "ignore"];
const MAX_MEGABYTES = 50;

function filesView(onchange) {
  const files = [];
  const list = h(".st-files");
  const alert = alertLine();

  async function add(file) {
    if (file.size > MAX_MEGABYTES * 2 ** 20) throw new Error(`${file.name} is over ${MAX_MEGABYTES} MB, which is the limit.`);
    const found = await asOwner("upload", { name: file.name, content: await base64Of(file) });
    const stem = file.name.replace(/\.[^.]*$/, "");
    let system = stem;
    for (let number = 2; files.some((other) => other.kind === "outputs" && other.system === system); number++) {
      system = `${stem}-${number}`;
    }
    files.push({ ...found, name: file.name, system });
  }

  async function addAll(chosen) {
    const problems = [];
    for (const file of chosen) await add(file).catch((error) => problems.push(error.message));
    alert.textContent = problems.join(" ");
    draw();
  }

  function row(file) {
    const remove = () => {
      files.splice(files.indexOf(file), 1);
      draw();
    };
    const rename = (event) => (file.system = event.target.value.trim());
    const rekind = (event) => {
      file.kind = event.target.value;
      draw();
    };
    const columnRole = (column) => {
      const assign = (event) => (column[1] = event.target.value);
      return field(column[0], select({ onchange: assign }, ROLES.map((role) => [role, role]), column[1]));
    };
    return h(
      ".st-file",
      null,
      h("b", null, file.name),
      file.kind === "outputs" && h("input", { value: file.system, onchange: rename, "aria-label": `System in ${file.name}` }),
      !file.columns && select({ onchange: rekind, "aria-label": `Kind of ${file.name}` }, Object.entries(KINDS), file.kind),
      button("Remove", remove),
      file.columns && h(".st-grid", null, file.columns.map(columnRole)),
    );
  }

  function draw() {
    fill(list, files.map(row));
    onchange();
  }

  const picked = (event) => addAll([...event.target.files]).then(() => (event.target.value = ""));
  const zone = h(
    "label.st-drop",
    null,
    h("input", { type: "file", multiple: true, accept: ".jsonl,.ndjson,.json,.csv,.tsv,.txt,.xlsx,.xlsm", onchange: picked }),
    h("b", null, "Drop files here, or click to choose them"),
    h("small", null, "A samples file, and each system's outputs as JSON Lines with a “response”."),
    h("small", null, "Or one CSV or Excel sheet, with a context column and a column for each system."),
  );

  function sources() {
    const of = (kind) => files.filter((file) => file.kind === kind);
    const [sheet, second] = of("sheet");
    if (second) throw new Error("A study is made from one sheet. Put each system in a column of it.");
    return {
      samples: of("samples").map((file) => file.handle),
      scenarios: of("scenario").map((file) => file.handle),
      outputs: of("outputs").map((file) => [file.system, file.handle]),
      sheet: sheet?.handle,
      columns: Object.fromEntries(sheet?.columns ?? []),
    };
  }

  return { node: [zone, alert, list], sources, has: (kind) => files.some((file) => file.kind === kind) };
}
