// Where to press for an element to get the press, and a guard that lets nothing else get it.

const SPOTS = [[0.5, 0.5], [0.15, 0.5], [0.85, 0.5], [0.5, 0.15], [0.5, 0.85], [0.02, 0.5], [0.98, 0.5]];
const PRESS_EVENTS = ["pointerdown", "mousedown", "pointerup", "mouseup", "click", "auxclick", "dblclick", "contextmenu"];

function described(node) {
  const { role, name } = itemOf(node);
  const id = node.getAttribute?.("id");
  return `[#${numberOf(node)}] ${role}${id ? `#${id.slice(0, 40)}` : ""} ${JSON.stringify(name.slice(0, 80))}`;
}

function elementAt(x, y) {
  let element = document.elementFromPoint(x, y);
  for (let inner; element && (inner = shadowOf(element)?.elementFromPoint(x, y)) && inner !== element; ) element = inner;
  return element;
}

function boxesOf(node) {
  let boxes = node.getClientRects?.();
  if (!boxes?.length) {
    const range = new Range();
    range.selectNodeContents(node);
    boxes = range.getClientRects();
  }
  return [...boxes].filter((box) => box.width > 1 && box.height > 1);
}

/** Whether a press on `hit` is one on `element`. Slotted text is reported as its host. */
function reaches(hit, element) {
  if (holds(element, hit) || hit?.closest("label")?.control === element) return true;
  return hit === element.getRootNode().host && element.querySelector("slot") !== null;
}

/** Whether a link or a button inside what is aimed at would take the press, as a row's "Delete" or a label's link. */
function isOtherControl(hit, element) {
  const control = hit.closest("a[href], button, input, select, [role=button], [role=link]");
  return control !== null && !holds(control, element);
}

/** The first point of a node at which it is on top, or else what covers it. */
function probe(node, element) {
  let cover = null;
  let shared = null;
  for (const box of boxesOf(node)) {
    const [left, top] = [Math.max(box.left, 0), Math.max(box.top, 0)];
    const [width, height] = [Math.min(box.right, innerWidth) - left, Math.min(box.bottom, innerHeight) - top];
    for (const [across, down] of width > 0 && height > 0 ? SPOTS : []) {
      const [x, y] = [left + width * across, top + height * down];
      const hit = elementAt(x, y);
      if (!reaches(hit, element)) cover ??= hit;
      else if (isOtherControl(hit, element)) shared ??= { x, y };
      else return { x, y };
    }
  }
  return shared ?? { cover };
}

/** `first` also takes the look from which the act's changes are measured, once the page has been scrolled. */
function aim(number, { enabled, guarded, first }) {
  forgetLabels();
  const [node, element] = [nodeOf(number), elementOf(number)];
  if (enabled && isDisabled(element)) throw new Refusal("element_disabled", `${described(node)} is disabled.`);
  const faces = [node, ...labelsOf(element)].filter((each) => boxesOf(each).length && (each.nodeType === Node.TEXT_NODE || shows(each)));
  if (!faces.length) throw new Refusal("element_not_visible", `${described(node)} is not visible.`);
  let cover;
  for (const block of [null, "center", "end", "start"]) {
    for (const face of faces) {
      if (block) (face === node ? element : face).scrollIntoView({ block, inline: "center", behavior: "instant" });
      const found = probe(face, element);
      if ("x" in found) {
        if (guarded) guard(element);
        if (first) begin();
        return { ...found, scrolled: block !== null, label: itemOf(node).name };
      }
      cover ??= found.cover;
    }
  }
  if (!cover) throw new Refusal("element_not_visible", `${described(node)} is outside the page.`);
  throw new Refusal("element_covered", `${described(node)} is covered by ${described(cover)}.`);
}

function isBehindDialog(number) {
  const top = [...document.querySelectorAll(":modal, [aria-modal=true]")].findLast(shows);
  return Boolean(top) && !holds(top, nodeOf(number));
}

/** Where a frame's content begins, in this document's viewport. */
function frameOrigin(frame) {
  const [box, style] = [frame.getBoundingClientRect(), getComputedStyle(frame)];
  const scale = box.width / frame.offsetWidth || 1;
  const inset = (border, padding) => (border + parseFloat(padding)) * scale;
  return { x: box.left + inset(frame.clientLeft, style.paddingLeft), y: box.top + inset(frame.clientTop, style.paddingTop), scale };
}

/** A point of a frame as a point of this document, which scrolls to show it if need be. */
function through(number, point) {
  const frame = nodeOf(number);
  let hit;
  for (const attempt of ["as it is", "frame centred", "point centred"]) {
    if (attempt === "frame centred") frame.scrollIntoView({ block: "center", inline: "center", behavior: "instant" });
    const origin = frameOrigin(frame);
    const [x, y] = [origin.x + point.x * origin.scale, origin.y + point.y * origin.scale];
    hit = elementAt(x, y);
    if (hit === frame) return { x, y, scrolled: point.scrolled || attempt !== "as it is" };
    if (attempt === "frame centred") scrollBy({ left: x - innerWidth / 2, top: y - innerHeight / 2, behavior: "instant" });
  }
  if (!hit) throw new Refusal("element_not_visible", `Its frame, ${described(frame)}, is not visible.`);
  throw new Refusal("element_covered", `Its frame is covered by ${described(hit)}.`);
}

/** An element's box in the viewport, or with `inside` a frame's content box. */
function boxOf(number, inside) {
  const element = elementOf(number);
  if (inside) return { ...frameOrigin(element), width: 0, height: 0 };
  element.scrollIntoView({ block: "nearest", inline: "nearest", behavior: "instant" });
  const { x, y, width, height } = element.getBoundingClientRect();
  if (!width || !height) throw new Refusal("element_not_visible", `${described(element)} is not visible.`);
  return { x, y, width, height };
}

// The page may re-render between the aim and the press. The press is then swallowed, and the driver aims again.
let expected = null;
let verdict = "none";

function inspectPress(event) {
  if (!expected || !event.isTrusted) return;
  if (verdict === "none") verdict = reaches(elementAt(event.clientX, event.clientY), expected) ? "hit" : "missed";
  if (verdict === "missed") {
    event.preventDefault();
    event.stopImmediatePropagation();
  }
}

function guard(element) {
  [expected, verdict] = [element, "none"];
  // Added at the start so as to come before the page's own, and again because document.open() drops them.
  for (const type of PRESS_EVENTS) addEventListener(type, inspectPress, true);
}
guard(null);

/** Ends the guard, and says how the press went. */
function unguard() {
  expected = null;
  return verdict;
}
