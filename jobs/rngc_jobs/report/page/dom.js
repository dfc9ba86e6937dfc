// Making elements. Text from the tables enters the page as text nodes and attribute values only.

export const byId = (id) => document.getElementById(id);
export const isNarrow = () => innerWidth <= 700;

// `condition && child` leaves nothing behind, and so does an attribute without a value.
const present = (children) => children.flat(Infinity).filter(Boolean);

function dress(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node[name] = value;
    else if (value !== null && value !== undefined) node.setAttribute(name, value);
  }
  node.append(...present(children));
  return node;
}

export const element = (tag, attributes, ...children) =>
  dress(document.createElement(tag), attributes, children);

export const shape = (tag, attributes, ...children) =>
  dress(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

export const fill = (id, ...children) => byId(id).replaceChildren(...present(children));
export const paragraph = (...children) => element("p", {}, children);
export const hint = (...children) => element("p", { class: "hint" }, children);
export const small = (...children) => element("small", {}, children);
export const strong = (text) => element("strong", {}, text);

// A sentence in which a command stands between backticks.
export const withCode = (sentence) =>
  sentence.split("`").map((part, i) => (i % 2 ? element("code", {}, part) : part));
export const notice = (...sentences) =>
  element("p", { class: "notice" }, withCode(sentences.join(" ")));

// A button that takes the reader elsewhere.
export const action = (text, onclick) => element("button", { class: "action", onclick }, text);

// Gives a menu its [value, text] pairs. Rebuilding an unchanged one would break typing into it.
export function offer(id, options, chosen) {
  const menu = byId(id),
    offered = [...menu.options].map((option) => [option.value, option.textContent]);
  if (JSON.stringify(offered) !== JSON.stringify(options)) {
    fill(
      id,
      options.map(([value, text]) => new Option(text, value)),
    );
  }
  menu.value = chosen;
}
