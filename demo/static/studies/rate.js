// The rating screen. The server decides what it shows; a vote names its pair by the token that came with it.

const KEYS = [
  ["1  2  3", "A wins, tie or B wins (also A, T, B), then the next question"],
  ["↑  ↓", "Move between the questions"],
  ["Enter", "Submit"],
  ["P  N", "The previous pair, to change a vote, and the next"],
  ["C  S  F", "Comment, skip, or flag a broken pair"],
  ["M", "In a live study, back to the message box"],
  ["Space", "Scroll both outputs; with Shift, back up"],
  ["Tab", "Reach the conversation and the knowledge, to scroll them"],
  ["?", "Show this again"],
];

function helpDialog(page) {
  const task = page.live
    ? "Talk to two hidden systems at once. When you have seen enough, say which did better on each question."
    : "Read the conversation and both outputs, then say which is better on each question. Sides change from pair to pair.";
  const dialog = h(
    "dialog.st-help",
    { "aria-label": "Instructions" },
    h("h3", null, "How to rate"),
    h("p", null, task),
    page.instructions && h("p.st-instructions", { dir: "auto" }, page.instructions),
    h("dl", null, KEYS.map(([keys, does]) => [h("dt", null, h("kbd", null, keys)), h("dd", null, does)])),
    button("Start", () => dialog.close(), { kind: "primary", autofocus: true }),
  );
  return dialog;
}

function finishedView(page) {
  const waiting = page.total > page.done;
  const title = page.done ? "Thank you!" : "There is nothing to rate";
  const reason = waiting
    ? "Other raters have the remaining pairs open. If they leave them, you will find them here later."
    : "No more pairs need your vote.";
  return notice(
    title,
    h("p", null, page.done > 0 && `Your votes are saved: ${count(page.done)} in all. `, reason),
    page.completion_code && field("Your completion code", copyable(page.completion_code, "Completion code")),
  );
}

async function ratingView(study, secret) {
  const root = h(".st-rate", { tabindex: -1 });
  const alert = alertLine();
  const draftName = `draft:${secret.slice(0, 8)}`;
  let page = await call("page", { study, secret });
  const help = helpDialog(page);
  let keys = {};
  let busy = false;
  let shownAt = 0;

  /** One request at a time. If it fails the screen stays as it is, choices and all. */
  async function go(action, args) {
    if (busy) return;
    busy = true;
    root.setAttribute("aria-busy", "true");
    const before = page.pair?.token;
    const arrived = await alert.attempt(async () => (page = await call(action, { study, secret, ...args })));
    if (arrived) draw(page.pair?.token !== before);
    else if (action === "answer") alert.append(" Your choices are still here.");
    busy = false;
    root.removeAttribute("aria-busy");
  }

  const back = () => page.position > 0 && go("page", { position: page.position - 1 });
  const forward = () => page.position < page.answered && go("page", { position: page.position + 1 });

  function scroll({ shiftKey }) {
    for (const list of root.querySelectorAll(".st-output .st-scroll")) {
      list.scrollBy({ top: (shiftKey ? -0.8 : 0.8) * list.clientHeight, behavior: "smooth" });
    }
  }

  function statusView() {
    const earlier = page.position < page.answered;
    return h(
      ".st-status",
      null,
      h("span.st-who", null, `${page.study} · ${page.rater}`),
      h("progress", { value: page.done, max: Math.max(page.total, 1), "aria-label": "Progress" }),
      h("span.st-count", null, `${count(page.done)} of ${count(page.total)} rated`),
      button("Back", back, { key: "P", disabled: page.position === 0 }),
      earlier && button("Forward", forward, { key: "N" }),
      button("Help", () => help.showModal(), { key: "?" }),
    );
  }

  function votingViews(pair) {
    const draft = JSON.parse(remembered.get(draftName));
    const start = draft?.token === pair.token && !pair.answer ? draft : pair.answer;
    const choices = new Map(Object.entries(start?.choices ?? {}));
    const voted = Object.keys(pair.answer?.choices ?? {}).length > 0;
    const locked = Boolean(pair.names);
    const filledIn = () => ({ token: pair.token, choices: Object.fromEntries(choices), comment: comment.value });
    const keepDraft = () => pair.answer || remembered.set(draftName, JSON.stringify(filledIn()));
    const comment = h("input.st-comment", {
      ...{ type: "text", dir: "auto", maxlength: 2000, value: start?.comment, disabled: locked, oninput: keepDraft },
      ...{ placeholder: "Comment (optional)", "aria-label": "Comment" },
    });
    let flagging = false;
    const ballot = ballotView(pair.criteria, choices, locked, () => {
      alert.textContent = "";
      flagging = false;
      keepDraft();
      root.focus({ preventScroll: true });
    });
    const answer = (more) => go("answer", { ...filledIn(), seconds: (performance.now() - shownAt) / 1000, ...more });

    function submit(event) {
      // The second half of a double click would otherwise land on the next pair.
      if (event?.detail > 1) return;
      if (locked) return forward();
      const missing = ballot.missing();
      if (missing.length) alert.textContent = `Still to answer: ${missing.join(", ")}.`;
      else answer();
    }
    const skip = (event) => voted || event?.detail > 1 || answer({ choices: {} });
    function flag() {
      if (voted) return;
      if (comment.value.trim()) return answer({ choices: {}, flagged: true });
      flagging = true;
      alert.textContent = "Say what is wrong with this pair, then press Enter to flag it.";
      comment.focus();
    }
    comment.onkeydown = ({ key, isComposing }) => {
      if (key === "Enter" && !isComposing) (flagging ? flag : submit)();
    };

    const say = (message) => go("say", { token: pair.token, turn: pair.left.length / 2, message });
    const composer = page.live && !pair.answer && composerView(say);
    Object.assign(keys, {
      ...{ 1: () => ballot.choose("left"), 2: () => ballot.choose("tie"), 3: () => ballot.choose("right") },
      ...{ a: () => ballot.choose("left"), t: () => ballot.choose("tie"), b: () => ballot.choose("right") },
      ...{ arrowup: () => ballot.move(-1), arrowdown: () => ballot.move(1), enter: submit },
      ...{ arrowleft: () => ballot.move(-1), arrowright: () => ballot.move(1) },
      ...{ s: skip, f: flag, c: () => comment.focus(), m: () => composer?.firstChild?.focus() },
    });
    const actions = h(
      ".st-actions",
      null,
      comment,
      !voted && [button("Skip", skip, { key: "S" }), button("Flag", flag, { key: "F" })],
      button(locked ? "Next pair" : voted ? "Save change" : "Submit", submit, { kind: "primary", key: "↵" }),
    );
    return [pairView(pair, composer), ballot.node, alert, actions];
  }

  function draw(isNewPair) {
    keys = { " ": scroll, p: back, n: forward, "?": () => help.showModal() };
    fill(root, statusView(), page.pair ? votingViews(page.pair) : [finishedView(page), alert], help);
    root.dataset.token = page.pair?.token ?? "";
    if (isNewPair) shownAt = performance.now();
    if (root.isConnected) settle(isNewPair);
  }

  function settle(isNewPair) {
    if (page.live) for (const list of root.querySelectorAll(".st-output .st-scroll")) list.scrollTop = list.scrollHeight;
    (root.querySelector(".st-composer input") ?? root).focus({ preventScroll: true });
    if (isNewPair && root.getBoundingClientRect().top < 0) root.scrollIntoView();
  }

  root.onKey = (event) => {
    const { target, key } = event;
    if (help.open || event.ctrlKey || event.metaKey || event.altKey || event.repeat) return;
    if (key === "Escape") return root.focus({ preventScroll: true });
    const hasOwnUse =
      target.matches("input, textarea, select") ||
      (["Enter", " "].includes(key) && target.matches("button, summary, a")) ||
      ((key.startsWith("Arrow") || key === " ") && target.matches(".st-scroll, [role=tab]"));
    if (hasOwnUse || !keys[key.toLowerCase()]) return;
    event.preventDefault();
    if (!busy) keys[key.toLowerCase()](event);
  };
  root.onShown = () => {
    settle(false);
    if (page.instructions && page.answered === 0) help.showModal();
  };
  help.onclose = () => {
    if (page.answered === 0) shownAt = performance.now();
    settle(false);
  };
  draw(true);
  return root;
}
