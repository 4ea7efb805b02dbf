// Getting a field ready for its value, and reading the value back.

/** Inputs that a person sets through a picker, which takes no text. */
const PICKED = words("color date datetime-local month range time week");

function fieldOf(number) {
  const element = elementOf(number);
  if (element.localName === "option") return element.closest("select") ?? element;
  return element.localName === "label" ? (element.control ?? element) : element;
}

function kindOf(field) {
  const [tag, role] = [field.localName, roleOf(field)];
  if (CHECKABLE.has(role)) return isChecked(field) ? "checked" : "unchecked";
  if (tag === "select" || (tag === "input" && PICKED.has(field.type))) return "picked";
  if (tag === "input" && field.type === "file") return "file";
  if (tag === "textarea" || (tag === "input" && role !== "button")) return isPassword(field) ? "password" : "text";
  if (field.isContentEditable) return "text";
  return role === "combobox" || role === "listbox" || field.ariaHasPopup === "listbox" ? "menu" : "other";
}

/**
 * What kind of field a number means. A field of the top frame is made ready for its value in the same call,
 * since the browser draws a frame between any two.
 */
function inspect(given, { isTop, first }) {
  forgetLabels();
  const field = fieldOf(given);
  const [number, kind] = [numberOf(field), kindOf(field)];
  const ready = isTop && (kind === "text" || kind === "password" || kind === "picked");
  if (ready) aim(number, { enabled: true, first });
  if (ready && kind !== "picked") selectContent(number);
  return { number, kind, ready, line: described(field), label: itemOf(field).name };
}

/** Focuses a text field and selects what it holds, so that the next text replaces it. */
function selectContent(number) {
  const field = elementOf(number);
  if (field.readOnly) throw new Refusal("element_disabled", `${described(field)} is read-only.`);
  focus(number);
  if (field.isContentEditable) getSelection().selectAllChildren(field);
  else field.select();
  typingInto = focusedElement();
  addEventListener("beforeinput", inspectText, true);
}

// The page may move the focus before the text arrives. The text is then swallowed, so no other field gets it.
let typingInto = null;
let focusLost = null;

function inspectText(event) {
  if (!typingInto || !event.isTrusted || holds(typingInto, focusedElement())) return;
  event.preventDefault();
  event.stopImmediatePropagation();
  const message = `${described(typingInto)} was not filled: the page moved the focus to ${described(focusedElement())}.`;
  focusLost = new Refusal("focus_lost", message);
}

function focus(number) {
  let element = elementOf(number);
  while (element.parentElement?.isContentEditable) element = element.parentElement;
  element.focus({ preventScroll: true });
  if (!holds(element, focusedElement())) {
    throw new Refusal("not_editable", `${described(element)} does not take the keyboard's focus.`);
  }
}

/** A list's and a picker's popups are the browser's own windows, beyond input's reach, so these two events are made up. */
function pick(number, values) {
  const field = elementOf(number);
  field.focus({ preventScroll: true });
  if (field.localName === "select") chooseOptions(field, values);
  else setPicked(field, values[0]);
  field.dispatchEvent(new Event("input", { bubbles: true, composed: true }));
  field.dispatchEvent(new Event("change", { bubbles: true }));
}

function optionsFor(select, values) {
  const options = [...select.options];
  return values.map((value) => {
    const option =
      options.find((each) => tidy(each.label) === value) ??
      options.find((each) => each.value === value) ??
      options.find((each) => tidy(each.label).toLowerCase() === value.toLowerCase());
    if (option) return option;
    const offered = options.slice(0, 40).map((each) => each.label).join(", ");
    throw new Refusal("option_not_found", `${described(select)} has no option ${JSON.stringify(value.slice(0, 100))}. It has: ${offered}.`);
  });
}

function chooseOptions(select, values) {
  if (values.length !== 1 && !select.multiple) throw new Refusal("invalid_params", `${described(select)} takes one option.`);
  const chosen = optionsFor(select, values);
  const barred = chosen.find((option) => option.matches(":disabled"));
  if (barred) throw new Refusal("element_disabled", `${described(barred)} is disabled.`);
  for (const option of select.options) option.selected = chosen.includes(option);
}

function setPicked(input, value) {
  if (input.readOnly) throw new Refusal("element_disabled", `${described(input)} is read-only.`);
  if (value === undefined) throw new Refusal("invalid_params", `${described(input)} takes one value.`);
  const was = input.value;
  input.value = value;
  if (hasValue(input, [value])) return;
  input.value = was;
  const example = { color: "#ff8800", date: "2031-12-24", "datetime-local": "2031-12-24T18:30", month: "2031-12", time: "18:30", week: "2031-W52" };
  const wanted = example[input.type] ?? `a number from ${input.min || 0} to ${input.max || 100}`;
  throw new Refusal("invalid_params", `${described(input)} takes a value such as ${wanted}.`);
}

/** The values that the act has given each field, by its number. */
const givenValues = new Map();

function expectValue(number, values) {
  typingInto = null;
  givenValues.set(number, values);
}

/** Null when nothing can be said: the field has left the page, or the page has taken its files and emptied it. */
function readBack(number, values) {
  try {
    const field = fieldOf(number);
    return field.files?.length === 0 && values.length ? null : hasValue(field, values);
  } catch (error) {
    return error.code === "stale_ref" ? null : false;
  }
}

/** Whether each filled field holds its value. A framework may put the new one in a frame later. */
async function filledFields() {
  if (focusLost) throw focusLost;
  const read = () => [...givenValues].map((each) => readBack(...each));
  if (read().includes(false)) await nextFrame();
  return read();
}

function forgetFields() {
  givenValues.clear();
  typingInto = focusLost = null;
}

function hasValue(field, values) {
  if (CHECKABLE.has(roleOf(field))) return String(isChecked(field)) === values[0];
  // What a button's file chooser filled may be an input that is not even in the page.
  if (kindOf(field) === "other") return true;
  if (field.type === "file") return values.every((path, at) => path.endsWith(`/${field.files[at]?.name}`));
  if (kindOf(field) === "menu") return tidy(field.innerText).toLowerCase().includes(tidy(values[0]).toLowerCase());
  if (field.localName === "select") return optionsFor(field, values).every((option) => option.selected);
  if (field.type === "range") return field.valueAsNumber === Number(values[0]);
  if (field.type === "color") return field.value === values[0].toLowerCase();
  if (field.isContentEditable) return tidy(field.innerText) === tidy(values[0]);
  return field.value === values[0].replaceAll("\r\n", "\n");
}

/** An option of a native list cannot be pressed. This gives its list and its label, or nothing for anything else. */
function listOf(number) {
  const select = elementOf(number).localName === "option" && elementOf(number).closest("select");
  return select ? [numberOf(select), tidy(elementOf(number).label)] : [];
}

function takesFiles(number, count) {
  const input = elementOf(number);
  if (isDisabled(input)) throw new Refusal("element_disabled", `${described(input)} is disabled.`);
  if (count > 1 && !input.multiple) throw new Refusal("invalid_params", `${described(input)} takes one file.`);
}

const passwordFields = () => [...everyRoot()].flatMap((root) => [...root.querySelectorAll("input")]).filter(isPassword);
const passwordValues = () => passwordFields().map((each) => each.value);
