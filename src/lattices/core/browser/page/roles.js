// An element's role, value and states, in ARIA's words.

const words = (text) => new Set(text.split(" "));

const TAG_ROLES = new Map(
  Object.entries({
    article: "article", audio: "audio", blockquote: "blockquote", button: "button",
    canvas: "canvas", details: "group", dialog: "dialog", fieldset: "group", figure: "figure", form: "form",
    frame: "iframe", h1: "heading", h2: "heading", h3: "heading", h4: "heading", h5: "heading", h6: "heading",
    iframe: "iframe", li: "listitem", main: "main", menu: "list", meter: "meter", nav: "navigation", ol: "list",
    optgroup: "group", option: "option", output: "status", progress: "progressbar", search: "search",
    summary: "button", table: "table", td: "cell", textarea: "textbox", tr: "row", ul: "list", video: "video",
  }),
);
const INPUT_ROLES = {
  button: "button", checkbox: "checkbox", color: "textbox", file: "button", image: "button", number: "spinbutton",
  radio: "radio", range: "slider", reset: "button", search: "searchbox", submit: "button",
};
/** Roles whose name is their content, unless they are given another. */
const NAMED_BY_CONTENT = words(
  "button checkbox heading link menuitem menuitemcheckbox menuitemradio option radio switch tab tooltip treeitem",
);
const FIELDS = words("combobox searchbox slider spinbutton textbox");
const CHECKABLE = words("checkbox menuitemcheckbox menuitemradio radio switch");
const CELLS = words("cell columnheader gridcell rowheader");
const ROLES = new Set([
  ...NAMED_BY_CONTENT, ...FIELDS, ...CELLS,
  ...words("alert alertdialog application article banner blockquote complementary contentinfo dialog feed figure form"),
  ...words("grid group image list listbox listitem log main menu menubar meter navigation note progressbar radiogroup"),
  ...words("region row search status table tablist tabpanel timer toolbar tree treegrid"),
]);
const SECTIONING = "article, aside, main, nav, section, [role=main], [role=article], [role=navigation]";

const hasOwnLabel = (element) => element.hasAttribute("aria-label") || element.hasAttribute("aria-labelledby");
const isEditor = (element) => element.isContentEditable && !element.parentElement?.isContentEditable;

/** Empty for an element that only lays out its content. */
function roleOf(element, tag = element.localName) {
  const given = element.getAttribute("role");
  if (given) {
    const role = given.toLowerCase().split(" ").map((each) => (each === "img" ? "image" : each)).find((each) => ROLES.has(each));
    if (role && (role !== "region" || hasOwnLabel(element))) return role;
    if (/^(none|presentation)/.test(given) && element.tabIndex < 0) return "";
  }
  switch (tag) {
    case "a":
    case "area":
      return element.hasAttribute("href") ? "link" : "";
    case "input":
      return element.list ? "combobox" : (INPUT_ROLES[element.type] ?? "textbox");
    case "select":
      return element.multiple || element.size > 1 ? "listbox" : "combobox";
    case "img":
      return element.getAttribute("alt") === "" ? "" : "image";
    case "svg":
      return hasOwnLabel(element) || element.querySelector(":scope > title") ? "image" : "";
    case "section":
      return hasOwnLabel(element) ? "region" : "";
    case "aside":
      return hasOwnLabel(element) || !element.parentElement?.closest("article, aside, nav, section") ? "complementary" : "";
    case "header":
    case "footer":
      return element.parentElement?.closest(SECTIONING) ? "" : tag === "header" ? "banner" : "contentinfo";
    case "th":
      return element.scope === "row" ? "rowheader" : "columnheader";
  }
  return TAG_ROLES.get(tag) ?? (element.hasAttribute("contenteditable") && isEditor(element) ? "textbox" : "");
}

// "Show password" turns the field into plain text, so a field that has once been a password stays one.
const passwords = new Set();
new MutationObserver((changes) => {
  for (const change of changes) if (change.oldValue?.toLowerCase() === "password") passwords.add(change.target);
}).observe(document, { subtree: true, attributeFilter: ["type"], attributeOldValue: true });

function isPassword(element) {
  if (element.localName !== "input") return false;
  const masked = element.type === "password" || getComputedStyle(element).webkitTextSecurity !== "none";
  if (masked || /password/i.test(element.getAttribute("autocomplete")) || standsInForPassword(element)) passwords.add(element);
  return passwords.has(element);
}

/** Other pages show a password by putting a plain field in its place. */
function standsInForPassword({ type, value }) {
  return type === "text" && value !== "" && [...passwords].some((each) => each.value === value && !shows(each));
}

function valueOf(element, role) {
  switch (element.localName) {
    case "input":
      if (element.type === "file") return [...element.files].map((file) => file.name).join(", ");
      return FIELDS.has(role) && !isPassword(element) ? element.value : "";
    case "textarea":
      return element.value;
    case "select":
      return [...element.selectedOptions].map((option) => option.label).join(", ");
    case "progress":
    case "meter":
      return String(element.value);
  }
  if (element.isContentEditable && FIELDS.has(role)) return element.innerText.trimEnd();
  return element.getAttribute("aria-valuetext") ?? element.getAttribute("aria-valuenow") ?? "";
}

const isDisabled = (element) => element.matches(":disabled") || element.closest("[aria-disabled=true]") !== null;
const isChecked = (element) => (element.localName === "input" ? element.checked : element.ariaChecked === "true");

const ARIA_STATES = new Map(
  Object.entries({
    "aria-checked": { true: "checked", mixed: "mixed" },
    "aria-current": { true: "current", page: "current", step: "current" },
    "aria-disabled": { true: "disabled" },
    "aria-expanded": { true: "expanded", false: "collapsed" },
    "aria-invalid": { true: "invalid" },
    "aria-modal": { true: "modal" },
    "aria-pressed": { true: "pressed" },
    "aria-readonly": { true: "readonly" },
    "aria-required": { true: "required" },
    "aria-selected": { true: "selected" },
    "aria-sort": { ascending: "ascending", descending: "descending" },
    draggable: { true: "draggable" },
  }),
);
const PLAIN_INPUTS = words("button checkbox image number radio range reset search submit text");

function statesOf(element, role, tag, focused) {
  const states = new Set();
  for (const attribute of element.getAttributeNames()) {
    const state = ARIA_STATES.get(attribute)?.[element.getAttribute(attribute)];
    if (typeof state === "string") states.add(state);
  }
  if (tag === "input" || tag === "select" || tag === "textarea") addFieldStates(states, element, tag);
  else if (tag === "button" || tag === "option") addIf(states, element.matches(":disabled"), "disabled");
  else if (tag === "summary") states.add(element.parentElement?.open ? "expanded" : "collapsed");
  else if (tag === "dialog") addIf(states, element.matches(":modal"), "modal");
  else if (role === "heading") states.add(`level=${Number(element.ariaLevel ?? tag[1]) || 2}`);
  addIf(states, element === focused && element.matches(":focus-visible"), "focused");
  return [...states];
}

const addIf = (states, condition, state) => condition && states.add(state);

function addFieldStates(states, field, tag) {
  if (isPassword(field)) addIf(states.add("password"), field.value, "filled");
  else addIf(states, tag === "input" && !PLAIN_INPUTS.has(field.type), field.type);
  addIf(states, field.checked && !field.indeterminate, "checked");
  addIf(states, field.indeterminate, "mixed");
  addIf(states, field.matches(":disabled"), "disabled");
  addIf(states, field.readOnly, "readonly");
  addIf(states, field.required, "required");
  addIf(states, field.matches(":user-invalid"), "invalid");
}
