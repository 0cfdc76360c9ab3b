// The questions about one pair.

const CHOICES = { left: "A wins", tie: "Tie", right: "B wins" };

/** `choices` is changed in place, and `onchange` is told. */
function ballotView(criteria, choices, locked, onchange) {
  const open = () => criteria.findIndex(({ name }) => !choices.has(name));
  let active = Math.max(open(), 0);

  const questions = criteria.map(({ name, definition }, position) => {
    const option = ([choice, label], number) =>
      h(
        `button.st-choice.st-${choice}`,
        { type: "button", role: "radio", "data-choice": choice, disabled: locked, onclick: () => choose(choice, position) },
        label,
        h("kbd", { "aria-hidden": "true" }, number + 1),
      );
    return h(
      ".st-question",
      { role: "radiogroup", "aria-label": name },
      h("h4", null, capitalised(name)),
      h("p", { dir: "auto" }, definition),
      h(".st-choices", null, Object.entries(CHOICES).map(option)),
    );
  });

  function paint() {
    questions.forEach((question, position) => {
      const chosen = choices.get(criteria[position].name);
      question.classList.toggle("st-active", position === active && !locked);
      if (chosen) question.classList.remove("st-missing");
      for (const option of question.querySelectorAll("button")) {
        option.setAttribute("aria-checked", option.dataset.choice === chosen);
      }
    });
  }

  function move(step) {
    active = (active + step + criteria.length) % criteria.length;
    paint();
  }

  function choose(choice, position = active) {
    if (locked) return;
    choices.set(criteria[position].name, choice);
    active = position;
    move(position < criteria.length - 1 ? 1 : 0);
    onchange();
  }

  /** Marks the questions left open, and returns their names. */
  function missing() {
    const names = criteria.map(({ name }) => name);
    questions.forEach((question, position) => question.classList.toggle("st-missing", !choices.has(names[position])));
    if (open() >= 0) move(open() - active);
    return names.filter((name) => !choices.has(name));
  }

  paint();
  return { node: h(".st-ballot", null, questions), choose, move, missing };
}
