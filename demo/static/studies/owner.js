// The owner's views of one study: its results, and its raters and links.

const EXPORTS = { csv: "CSV", markdown: "Markdown", latex: "LaTeX", png: "PNG", svg: "SVG", pdf: "PDF", json: "JSON" };

function coverage({ systems, rules, votes, covered, pairs, identical }) {
  const wanted = rules.raters_per_item ? ` of at most ${count(pairs * rules.raters_per_item)}` : "";
  const parts = [systems.join(" vs "), `Votes: ${count(votes)}${wanted}`];
  if (!rules.live) parts.push(`Pairs rated: ${count(covered)} of ${count(pairs)}`);
  if (identical) parts.push(`Identical: ${count(identical)}`);
  return h("p.st-quiet", null, parts.join("  ·  "));
}

async function resultsView(study) {
  const root = h(".st-page");
  const alert = alertLine();
  let split_by = null;
  const save = (kind) => () => alert.attempt(() => downloadAsOwner({ study, kind, split_by }));
  const refresh = () => alert.attempt(draw);

  async function draw() {
    const [overview, results] = await Promise.all([asOwner("overview", { study }), asOwner("results", { study, split_by })]);
    if (!results) {
      const empty = notice("No votes yet", h("p", null, "Send out a link from Share, or cast the first vote under Rate."));
      return fill(root, h(".st-row", null, coverage(overview), button("Refresh", refresh)), alert, empty);
    }
    const report = h(".st-report", { onclick: toggleExclusion });
    report.innerHTML = results.html; // The server has escaped it.
    const onchange = (event) => {
      split_by = event.target.value || null;
      refresh();
    };
    const splits = [["", "All items together"], ...results.fields.map((name) => [name, `Split by ${name}`])];
    const controls = [select({ onchange, "aria-label": "Split" }, splits, split_by), button("Refresh", refresh)];
    const downloads = card(
      "Download",
      h(
        ".st-row",
        null,
        button("Judgments CSV", save("judgments"), { kind: "primary" }),
        results.exports.map((kind) => button(`Report as ${EXPORTS[kind]}`, save(kind))),
      ),
      h("p.st-quiet", null, "The judgments are also kept current on the server, in ", h("code", null, overview.csv)),
    );
    const heading = h(".st-row", null, coverage(overview), controls);
    fill(root, heading, alert, report, flagsCard(overview.flags, save("flags")), downloads);
  }

  function toggleExclusion(event) {
    const { rater, exclude } = event.target.closest("button[data-rater]")?.dataset ?? {};
    if (rater === undefined) return;
    alert.attempt(() => asOwner("exclude", { study, rater, excluded: exclude === "true" }).then(draw));
  }

  await draw();
  return root;
}

function flagsCard(flags, save) {
  if (!flags.length) return null;
  const said = flags.filter(({ comment }) => comment).slice(-20);
  const row = ({ item, rater, action, comment }) =>
    h("li", null, h("b", null, `${capitalised(action)} by ${rater}, ${item}: `), h("bdi", null, comment));
  const title = `Skipped or flagged: ${count(flags.length)}`;
  return card(title, h("ul.st-list", null, said.map(row)), h(".st-row", null, button("Download them all", save)));
}

async function shareView(study, ondelete) {
  const root = h(".st-page.st-narrow");
  const alert = alertLine();
  let address = location.origin + location.pathname;
  const link = () => `${address}?${new URLSearchParams({ study })}`;
  const change = (action, args) => alert.attempt(() => asOwner(action, { study, ...args }).then(draw));

  function openCard({ open, rules }) {
    const onchange = (event) => change("set_open", { open: event.target.checked });
    const code = rules.completion_code && ["Raters end with the completion code ", h("code", null, rules.completion_code), "."];
    const crowd = ["For a crowd platform, add ", h("code", null, "&pid="), " and its participant id. ", code];
    return card(
      "Open link",
      checkbox("Anyone with the link can join", { checked: open, onchange }),
      open && [copyable(link(), "Open link"), h("p.st-quiet", null, crowd)],
    );
  }

  function ratersCard({ raters }) {
    const names = h("input", { type: "text", placeholder: "Names, with commas between them", "aria-label": "Names" });
    const onsubmit = (event) => {
      event.preventDefault();
      change("invite", { names: names.value.split(/[,，]/) });
    };
    const row = ({ name, votes, secret }) =>
      field(`${name} · votes: ${count(votes)}`, copyable(`${link()}#rater=${secret}`, `Link for ${name}`));
    return card(
      "Personal links",
      h("p.st-quiet", null, "Each is one rater's secret, and resumes their work on any device."),
      h("form.st-copy", { onsubmit }, names, button("Invite", null, { type: "submit" })),
      raters.map(row),
    );
  }

  function addressCard({ command }) {
    const onchange = (event) => {
      address = event.target.value.trim().split(/[?#]/)[0] || address;
      alert.attempt(draw);
    };
    const input = h("input", { type: "url", value: address, onchange });
    const local = /^\w+:\/\/(127\.0\.0\.1|localhost|0\.0\.0\.0|\[::1?\])/.test(address);
    const advice = "It works on this computer only. To reach others, run this, and paste above the public address that it prints.";
    return card(
      "Where raters connect",
      field("The address in the links", input),
      local && [h("p.st-quiet", null, advice), copyable(`${command} --share`, "Command")],
    );
  }

  function remove() {
    if (!confirm(`Delete ${study} and all of its votes? This cannot be undone.`)) return;
    alert.attempt(() => asOwner("delete", { study }).then(ondelete));
  }

  async function draw() {
    const overview = await asOwner("overview", { study });
    const deletion = ondelete && h(".st-row", null, button("Delete this study", remove, { kind: "danger" }));
    fill(root, coverage(overview), alert, openCard(overview), ratersCard(overview), addressCard(overview), deletion);
  }

  await draw();
  return root;
}
