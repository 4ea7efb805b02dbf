// Accessible names, after the W3C's Accessible Name and Description Computation.

const UNRENDERED = words("head link meta noscript script style template title desc defs");
const CAPTIONS = { fieldset: "legend", figure: "figcaption", table: "caption", svg: "title" };
const BUTTON_TEXTS = { submit: "Submit", reset: "Reset", image: "Submit", file: "Choose File" };

const tidy = (text) => text.replace(/\s+/g, " ").trim();
const isInline = (display) => display === "inline" || display === "contents";

// `element.labels` searches the whole document at each use, which a table of checkboxes cannot afford.
let labelsByRoot = new Map();
const forgetLabels = () => (labelsByRoot = new Map());

function labelsOf(element) {
  const root = element.getRootNode();
  if (!labelsByRoot.has(root)) labelsByRoot.set(root, Map.groupBy(root.querySelectorAll("label"), (each) => each.control));
  return labelsByRoot.get(root).get(element) ?? [];
}

/** The name that an element is given, as opposed to its content. */
function givenName(element, tag = element.localName) {
  const ids = element.getAttribute("aria-labelledby");
  if (ids) {
    const sources = ids.split(/\s+/).map((id) => element.getRootNode().getElementById(id)).filter(Boolean);
    const name = tidy(sources.map((each) => each.ariaLabel || textOf(each, element, !shows(each))).join(" "));
    if (name) return name;
  }
  return tidy(element.getAttribute("aria-label") ?? "") || tidy(nativeName(element, tag) ?? "");
}

function nativeName(element, tag) {
  switch (tag) {
    case "input":
    case "button":
    case "meter":
    case "output":
    case "progress":
    case "select":
    case "textarea": {
      const labelled = labelsOf(element).map((label) => label.ariaLabel || textOf(label, element)).join(" ");
      if (labelled.trim() || tag !== "input" || INPUT_ROLES[element.type] !== "button") return labelled;
      return element.getAttribute("alt") ?? element.getAttribute("value") ?? BUTTON_TEXTS[element.type];
    }
    case "img":
    case "area":
      return element.getAttribute("alt");
    case "option":
    case "optgroup":
      return element.label;
    case "fieldset":
    case "figure":
    case "svg":
    case "table": {
      const caption = element.querySelector(`:scope > ${CAPTIONS[tag]}`);
      return caption && textOf(caption, element);
    }
  }
  return "";
}

function lastResortName(element) {
  const attribute = ["title", "placeholder", "aria-placeholder", "data-placeholder"].find((each) => element.getAttribute(each));
  return attribute ? tidy(element.getAttribute(attribute)) : "";
}

function nameOf(element, role = roleOf(element)) {
  return givenName(element) || (NAMED_BY_CONTENT.has(role) && contentName(element)) || lastResortName(element);
}

/** Icon fonts draw with generated content, which is dear to read and so is read only when there is nothing else. */
function contentName(element) {
  return tidy(textOf(element)) || tidy([element, ...element.children].map(generatedText).join(""));
}

function generatedText(element) {
  const quoted = (side) => /^"(.*)"$/.exec(getComputedStyle(element, side).content)?.[1].split('" / "').at(-1) ?? "";
  return (quoted("::before") + quoted("::after")).replace(/\p{Private_Use}/gu, "");
}

/** The text of an element's content, less that of the element `named`. */
function textOf(element, named = null, evenHidden = false) {
  let text = "";
  for (const child of childrenOf(element)) {
    if (child.nodeType === Node.TEXT_NODE) text += child.data;
    else if (child.nodeType === Node.ELEMENT_NODE && child !== named) text += partOfName(child, named, evenHidden);
  }
  return text;
}

function partOfName(element, named, evenHidden) {
  const tag = element.localName;
  if (tag === "br") return " ";
  if (UNRENDERED.has(tag)) return "";
  const { display, visibility } = getComputedStyle(element);
  if (!evenHidden && (display === "none" || visibility !== "visible" || element.ariaHidden === "true")) return "";
  const role = roleOf(element, tag);
  if (FIELDS.has(role) && !element.childElementCount) return ` ${valueOf(element, role)} `;
  if (tag === "select") return ` ${valueOf(element, role)} `;
  if (role === "group" || role === "menu") return "";
  const given = element.ariaLabel || (role === "image" && nativeName(element, tag));
  if (given) return ` ${given} `;
  const text = textOf(element, named, evenHidden);
  if (role && !text.trim() && element.hasAttribute("title")) return ` ${element.getAttribute("title")} `;
  return isInline(display) ? text : ` ${text} `;
}
