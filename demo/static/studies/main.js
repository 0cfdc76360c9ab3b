// Which view is shown, and to whom: a rater's link leads to rating alone, and the owner's key adds the rest.

const LABEL_PARAMETERS = ["pid", "PROLIFIC_PID", "participantId", "workerId"];
const toolbar = h("nav.st-toolbar", { "aria-label": "Study", hidden: true });
const stage = h(".st-stage");
const app = h(".st", null, toolbar, stage);
let latestView = 0;

/** Rating fills the window from wherever it starts, so that voting needs no scrolling. */
function fit() {
  if (stage.offsetParent) app.style.setProperty("--st-top", `${stage.getBoundingClientRect().top + scrollY}px`);
}

function failureView({ message, signIn, unavailable }, again) {
  const title = unavailable ? "Rating is not available" : "That did not work";
  if (!signIn) return notice(title, h("p", null, message), button("Try again", again));
  const address = `${config.root}/login/huggingface?${new URLSearchParams({ _target_url: `/${location.search}` })}`;
  // Within the Hub's frame, a browser may refuse the session's cookie.
  const leave = () => window.open(address, top === window ? "_self" : "_blank");
  return notice("Sign in to rate", h("p", null, message), button("Sign in with Hugging Face", leave, { kind: "primary" }));
}

async function show(build) {
  const turn = ++latestView;
  stage.setAttribute("aria-busy", "true");
  const view = await Promise.resolve().then(build).catch((error) => failureView(error, () => show(build)));
  if (turn !== latestView) return;
  stage.removeAttribute("aria-busy");
  fill(stage, view);
  fit();
  view.onShown?.();
}

/** The browser keeps one secret for each study and label, so that a reload resumes. */
async function rateAs(study, label, join) {
  const name = `rater:${JSON.stringify([study, label])}`;
  const secret = await join(remembered.get(name) ?? "");
  remembered.set(name, secret);
  return ratingView(study, secret);
}

function visit(study) {
  const query = new URLSearchParams(location.search);
  const label = LABEL_PARAMETERS.map((name) => query.get(name)).find(Boolean) ?? "";
  const secret = new URLSearchParams(location.hash.slice(1)).get("rater");
  if (secret) return ratingView(study, secret);
  return rateAs(study, label, (secret) => call("join", { study, label, secret }));
}

/** On a first run, wait for the starter study, unless the owner has gone on to something else. */
async function waitForStarter() {
  const wait = h("p", null, "The shipped systems are writing its replies. This happens once, and takes a minute or so.");
  await show(() => notice("Preparing the starter study", wait, h("progress")));
  const turn = latestView;
  while ((await call("welcome").catch(() => ({ preparing: true }))).preparing) await pause(1000);
  if (turn === latestView) begin();
}

function ownerDesk(catalogue, welcome, firstView) {
  const { studies } = catalogue;
  let study = studies.find((name) => name === remembered.get("study")) ?? studies.at(-1);
  let current;
  const created = (name) => {
    remembered.set("study", name);
    begin("Share");
  };
  const views = {
    Rate: () => rateAs(study, null, (secret) => asOwner("join_as_owner", { study, secret })),
    Results: () => resultsView(study),
    Share: () => shareView(study, !welcome.alone && (() => begin("Share"))),
    "New study": async () => createView(await asOwner("catalogue"), created),
  };

  function drawToolbar() {
    const tab = (name) => button(name, () => open(name), { kind: "tab", "aria-current": name === current && "page" });
    const onchange = (event) => {
      remembered.set("study", (study = event.target.value));
      open(current === "New study" ? "Results" : current);
    };
    const lock = () => {
      remembered.forget("owner-key");
      begin();
    };
    const picker = study && select({ onchange, "aria-label": "Study" }, studies.map((name) => [name, name]), study);
    const locker = button("Lock", lock, { kind: "tab", title: "Forget the owner's key in this browser" });
    fill(toolbar, picker, study && ["Rate", "Results", "Share"].map(tab), !welcome.alone && tab("New study"), locker);
    toolbar.hidden = false;
  }

  function open(name) {
    current = name;
    drawToolbar();
    show(views[name]);
  }

  // Opening Rate takes a pair from the study's raters, so only the starter study opens there unasked.
  if (study) return open(firstView ?? (welcome.alone ? "Share" : study === welcome.study ? "Rate" : "Results"));
  drawToolbar();
  if (welcome.preparing) return waitForStarter();
  if (!catalogue.starter_error) return open("New study");
  show(() => notice("The starter study could not be made", h("p", null, catalogue.starter_error)));
}

async function begin(firstView) {
  toolbar.hidden = true;
  const linked = new URLSearchParams(location.search).get("study");
  if (linked) return show(() => visit(linked));
  let welcome;
  try {
    welcome = await call("welcome");
  } catch (error) {
    return show(() => failureView(error, () => begin()));
  }
  const catalogue = remembered.get("owner-key") && (await asOwner("catalogue").catch(() => null));
  if (catalogue) return ownerDesk(catalogue, welcome, firstView);
  if (welcome.study) return show(() => visit(welcome.study));
  if (welcome.preparing) return waitForStarter();
  const advice = "To rate, use the link that you were sent. To create a study, open the owner's link that Segue printed.";
  show(() => notice("No study is open here", h("p", null, advice)));
}

document.addEventListener("keydown", (event) => stage.offsetParent && stage.firstChild?.onKey?.(event));
addEventListener("resize", fit);
const resizes = new ResizeObserver(() => requestAnimationFrame(fit));
for (const box of [app, element.closest("main") ?? document.body]) resizes.observe(box);
element.replaceChildren(app);
begin();
