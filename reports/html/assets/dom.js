// DOM construction. Every string enters the page through these functions, as text and never as HTML.

/**
 * Create an element, as in `createElement("a.card.new", { href }, ...children)`.
 *
 * The tag defaults to `div`. The attribute object is optional: an `on…` key adds a listener, and a
 * null or undefined value is skipped.
 */
function createElement(selector, ...children) {
  const [tag, ...classNames] = selector.split(".");
  const element = document.createElement(tag || "div");
  element.classList.add(...classNames.filter(Boolean));
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice("on".length), value);
    else if (name === "style") Object.assign(element.style, value);
    else if (value != null) element.setAttribute(name, escapeInvisible(value));
  }
  setChildren(element, children);
  return element;
}

/** Replace the content of `element`. Arrays are flattened; null, undefined and false are skipped. */
function setChildren(element, ...children) {
  const nodes = children
    .flat(Infinity)
    .filter((child) => child != null && child !== false)
    .map((child) => (child instanceof Node ? child : escapeInvisible(child)));
  element.replaceChildren(...nodes);
}

/** Return the value of the `aria-current` attribute, which is absent unless `isCurrent`. */
const toAriaCurrent = (isCurrent) => (isCurrent ? "true" : null);
