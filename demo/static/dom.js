// What every part of the page that a script draws is built with.

/** An element from "tag.class.class". Children that are strings become text, never markup. */
function h(selector, attributes, ...children) {
  const [tag, ...classes] = selector.split(".");
  const node = document.createElement(tag || "div");
  node.classList.add(...classes);
  for (const [name, value] of Object.entries(attributes ?? {})) {
    if (name.startsWith("on")) node[name] = value;
    else if (value !== false && value != null) node.setAttribute(name, value === true ? "" : value);
  }
  return fill(node, ...children);
}

function fill(node, ...children) {
  node.replaceChildren(...children.flat(Infinity).filter((child) => child || child === 0));
  return node;
}

/** Where a view's errors go. `attempt` runs some work, shows why it failed, and says whether it succeeded. */
function alertLine(kind = "st-alert") {
  const node = h(`p.${kind}`, { role: "alert" });
  node.attempt = async (work) => {
    node.textContent = "";
    try {
      await work();
      return true;
    } catch (error) {
      node.textContent = error.message;
      return false;
    }
  };
  return node;
}

const count = (number) => number.toLocaleString("en");
const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);
