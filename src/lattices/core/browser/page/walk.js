// One pass over the rendered tree, which makes the lines of an outline. Chrome's own accessibility tree takes
// several times as long to fetch, and cannot stop at a budget.

const MOST_OPTIONS = 25;
const DEEPEST = 600;
const OPAQUE = words("audio canvas frame iframe img input meter progress textarea video");
/** Containers that are worth no line of their own around a single thing. */
const WRAPPERS = words("generic group list listitem");
/** Containers that are worth a line even when they are empty. */
const KEPT_EMPTY = words("alertdialog application audio canvas combobox dialog gridcell iframe listbox meter progressbar video");
/** A run of text that is only separators, as between a menu's links, is worth no line. */
const SAYS_SOMETHING = /[^\s|»›·,;]/;
const MAY_HOST = words("article aside blockquote div footer header main nav p section span");

class Walk {
  /** `{ node, role, name, value, states, depth }`, in document order. */
  items = [];
  visited = 0;
  stopped = false;
  #text = "";
  #textNode = null;
  #block = null;
  #inRows = 0;
  #counted = 0;
  #bytes = 0;
  #focused = focusedElement();

  /**
   * `maxBytes` and `offset` stop the walk once it has a page. `cells` gives each table cell a line, `urls` adds
   * where links lead, and `enters(element)` may keep the walk out of a block. What comes before the element `from`
   * is left out, and `from` is null once it has been reached.
   */
  constructor(options = {}, root = document.body ?? document.documentElement) {
    Object.assign(this, { maxBytes: 0, offset: 0, cells: false, urls: false, enters: null, onRoot: null, from: null }, options);
    this.#counted = this.offset;
    forgetLabels();
    if (root) this.#element(root, { depth: 0, mute: false, pointer: false, shown: true, nesting: 0 });
    this.#flush(0);
  }

  #children(element, within) {
    const shadow = shadowOf(element);
    if (shadow) this.onRoot?.(shadow);
    const closed = element.localName === "details" && !element.open;
    for (const child of childrenOf(element)) {
      if (child.nodeType === Node.ELEMENT_NODE) {
        if (!closed || child.localName === "summary") this.#element(child, within);
        if (this.maxBytes && this.#hasPage()) return;
      } else if (child.nodeType === Node.TEXT_NODE && within.shown && !within.mute && !closed && !this.from) {
        this.#text += child.data;
        if (!this.#textNode && (within.pointer ? /\S/ : SAYS_SOMETHING).test(child.data)) this.#textNode = child;
      }
    }
  }

  /** Counts low, and leaves out the last lines, which may yet be merged. */
  #hasPage() {
    if (this.#inRows && this.items.length - this.#counted < 500) return this.stopped;
    for (; this.#counted < this.items.length - 20; this.#counted++) {
      const { role, name } = this.items[this.#counted];
      this.#bytes += 6 + role.length + Math.min(name.length, this.maxBytes / 10);
    }
    return (this.stopped ||= this.#bytes > this.maxBytes);
  }

  /** Ends the run of text so far. A block's first run is known by the block, which outlives its text nodes. */
  #flush(depth) {
    if (this.#textNode) {
      this.items.push({ node: this.#block ?? this.#textNode, role: "text", name: tidy(this.#text), value: "", states: [], depth });
      this.#textNode = this.#block = null;
    }
    this.#text = "";
  }

  #element(element, outer) {
    this.visited++;
    if (element === this.from) this.from = null;
    else if (this.from && !holds(element, this.from)) return;
    const tag = element.localName;
    if (tag === "br") return void (this.#text += " ");
    if (UNRENDERED.has(tag) || outer.nesting > DEEPEST || this.enters?.(element) === false) return;
    const style = getComputedStyle(element);
    const { display } = style;
    if (display === "none" || element.ariaHidden === "true" || element.inert === true || element.hidden === "until-found") return;
    const shown = style.visibility === "visible";
    const pointer = outer.pointer || style.cursor === "pointer";
    const within = { depth: outer.depth, mute: outer.mute, pointer, shown, nesting: outer.nesting + 1 };
    const role = shown ? roleOf(element, tag) : "";
    const clickable = shown && !outer.mute && (pointer !== outer.pointer || isHandled(element));
    if (tag.includes("-") || (!element.firstChild && MAY_HOST.has(tag) && element.offsetHeight)) suspect(element);

    if (tag === "label" && element.control && shown) this.#label(element, within);
    else if (role || clickable) this.#item(element, role || "generic", tag, within, clickable);
    else if (OPAQUE.has(tag) || tag === "select") return;
    else if (isInline(display)) this.#children(element, within);
    else this.#plainBlock(element, within);
  }

  #plainBlock(element, within) {
    this.#flush(within.depth);
    this.#block = element;
    this.#children(element, within);
    this.#flush(within.depth);
    this.#block = null;
  }

  /** A label's text is its control's name. A control that is hidden and drawn anew by its label stands in its place. */
  #label(label, within) {
    const { control } = label;
    if (!shows(control) && (control.type === "file" || CHECKABLE.has(control.type)) && labelsOf(control)[0] === label) {
      this.#item(control, roleOf(control), "input", { ...within }, false);
    }
    within.mute ||= !hasOwnLabel(control);
    this.#plainBlock(label, within);
  }

  #item(element, role, tag, within, clickable) {
    const { depth } = within;
    if (role === "image" && within.mute) return;
    this.#flush(depth);
    const given = givenName(element, tag);
    const byContent = NAMED_BY_CONTENT.has(role);
    const name = given || (byContent && contentName(element)) || lastResortName(element);
    const value = role === "link" && this.urls ? (element.getAttribute("href") ?? "") : valueOf(element, role);
    const item = { node: element, role, name, value, states: statesOf(element, role, tag, this.#focused), depth };
    const at = this.items.push(item) - 1;
    const control = byContent || FIELDS.has(role);
    if (clickable && !control && !item.states.includes("draggable")) item.states.push("clickable");

    within.depth++;
    within.mute = byContent || (within.mute && role === "generic");
    if (tag === "select") return this.#options(element, item, within.depth);
    if (OPAQUE.has(tag) || role === "image" || (FIELDS.has(role) && element.isContentEditable)) return;
    if (role === "row" && !this.cells) return this.#row(element, item, within);
    if (byContent && !element.firstElementChild && !shadowOf(element)) return;
    this.#block = null;
    this.#children(element, within);
    this.#flush(within.depth);
    if (!byContent) this.#merge(item, at, control);
  }

  /** Saves the lines that would say nothing: an empty container, a wrapper, and a text that is all its container holds. */
  #merge(item, at, control) {
    const { items } = this;
    const first = items[at + 1];
    const count = items.length - at - 1;
    const bare = !item.name && !item.states.length;
    if (first?.role === "text" && (first.name === item.name || (count === 1 && (control || !item.name)))) {
      if (control) item.value ||= first.name;
      else item.name = first.name;
      items.splice(at + 1, 1);
    } else if (bare && !count && !control && !KEPT_EMPTY.has(item.role)) {
      items.pop();
    } else if (bare && count === 1 && WRAPPERS.has(item.role)) {
      items.splice(at, 1);
      first.depth = item.depth;
    }
  }

  /** A row's plain cells become its name, `a|b|c`. What the other cells hold follows it. */
  #row(row, item, within) {
    const columns = [];
    this.#inRows++;
    for (const cell of childrenOf(row)) {
      if (cell.nodeType !== Node.ELEMENT_NODE || this.stopped) continue;
      const at = this.items.length;
      this.#element(cell, within);
      this.#flush(within.depth);
      const made = this.items[at];
      if (!made) {
        if (shows(cell)) columns.push("");
      } else if (!CELLS.has(made.role) || made.role === "gridcell" || made.states.length) {
        columns.push("");
      } else {
        columns.push(made.name);
        this.items.splice(at, 1);
        for (let index = at; index < this.items.length; index++) this.items[index].depth--;
      }
    }
    this.#inRows--;
    while (columns.at(-1) === "") columns.pop();
    item.name = columns.join("|") || item.name;
  }

  #options(select, item, depth) {
    const options = [...select.options].filter((option) => !option.hidden);
    if (options.length > MOST_OPTIONS && this.maxBytes) return void item.states.push(`options=${options.length}`);
    for (const node of options) {
      this.items.push({ node, role: "option", name: tidy(node.label), value: "", states: node.disabled ? ["disabled"] : [], depth });
    }
  }
}

const isHandled = (element) =>
  element.hasAttributes() && (element.hasAttribute("onclick") || element.getAttribute("draggable") === "true");

/** An item as the driver's `Node`. */
const exported = ({ node, role, name, value, states, depth }) => [numberOf(node), role, name, value, states, depth];

const elementCount = () => document.getElementsByTagName("*").length;

/** The walk from the element that the address's #fragment names, if it names one that is drawn. */
function walkFromAnchor(options) {
  const from = document.querySelector(":target");
  const walk = from?.checkVisibility() && new Walk({ ...options, from });
  return walk && !walk.from && walk.items.length ? walk : null;
}

/** `anchor` is "first" to begin at the address's anchor if there is one, and "only" to give nothing otherwise. */
function outline({ number, holding, anchor, ...options }) {
  const anchored = anchor && walkFromAnchor(options);
  const walk = anchored || new Walk(options, anchor === "only" ? null : number ? elementOf(number) : undefined);
  let { items } = walk;
  const beyond = walk.stopped ? Math.max(1, Math.round(items.length * (elementCount() / walk.visited - 1))) : 0;
  if (holding) items = items.filter(({ role, name }) => role === "iframe" || name.toLowerCase().includes(holding));
  return { nodes: items.map(exported), beyond, suspects: suspects.length, title: document.title, anchored: Boolean(anchored) };
}

/** One element's line, whatever it is. */
function itemOf(node) {
  if (node.nodeType === Node.TEXT_NODE) return { node, role: "text", name: tidy(node.data), value: "", states: [], depth: 0 };
  const role = roleOf(node);
  const name = nameOf(node, role) || (OPAQUE.has(node.localName) ? "" : tidy(textOf(node)).slice(0, 80));
  return { node, role: role || node.localName, name, value: "", states: [], depth: 0 };
}

function matching(selector) {
  forgetLabels();
  return select(selector).slice(0, 50).map(itemOf).map(exported);
}
