// The rendered tree, through shadow roots and slots, and the numbers by which its nodes are known outside.

/** What a call tells the driver when the page is not as it needs it. */
class Refusal {
  constructor(code, message) {
    Object.assign(this, { code, message });
  }
}

const closedRoots = new WeakMap();
let marker = null;
addEventListener("lattices:marker", (event) => (marker = event.relatedTarget));
addEventListener("lattices:marked", () => adoptRoot(marker.getRootNode()));

function adoptRoot(root) {
  closedRoots.set(root.host, root);
}

const shadowOf = (element) => element.shadowRoot ?? closedRoots.get(element);
const parentOf = (node) => node.assignedSlot ?? node.parentNode?.host ?? node.parentElement;

function childrenOf(element) {
  if (element.localName === "slot") {
    const assigned = element.assignedNodes?.();
    if (assigned?.length) return assigned;
  }
  const children = [];
  for (let child = (shadowOf(element) ?? element).firstChild; child; child = child.nextSibling) children.push(child);
  return children;
}

function holds(outer, node) {
  while (node && node !== outer) node = parentOf(node);
  return Boolean(node);
}

function focusedElement() {
  let element = document.activeElement;
  while (element && shadowOf(element)?.activeElement) element = shadowOf(element).activeElement;
  return element;
}

function* everyRoot(root = document) {
  yield root;
  for (const element of root.querySelectorAll("*")) {
    if (shadowOf(element)) yield* everyRoot(shadowOf(element));
  }
}

/** What a selector matches in the document or, failing that, in its shadow roots. What shows comes before what is hidden. */
function select(selector) {
  try {
    let all = [...document.querySelectorAll(selector)];
    if (!all.length) all = [...everyRoot()].flatMap((root) => [...root.querySelectorAll(selector)]);
    const shown = all.filter(shows);
    return shown.length ? shown : all;
  } catch {
    throw new Refusal("invalid_params", `${JSON.stringify(selector.slice(0, 100))} is not a CSS selector.`);
  }
}

const shows = (element) => element.checkVisibility({ visibilityProperty: true });

const numbers = new WeakMap();
const numbered = new Map();
const forget = new FinalizationRegistry((number) => numbered.delete(number));
let lastNumber = 0;

function numberOf(node) {
  let number = numbers.get(node);
  if (!number) {
    numbers.set(node, (number = String(++lastNumber)));
    numbered.set(number, new WeakRef(node));
    forget.register(node, number);
  }
  return number;
}

function nodeOf(number) {
  const node = numbered.get(number)?.deref();
  if (!node?.isConnected) throw new Refusal("stale_ref", "That element is no longer in the page.");
  return node;
}

function elementOf(number) {
  const node = nodeOf(number);
  return node.nodeType === Node.TEXT_NODE ? parentOf(node) : node;
}

// A closed root that was declared in HTML passes no hook. The driver asks Chrome about the elements that may have one.
const asked = new WeakSet();
let suspects = [];

function suspect(element) {
  if (asked.has(element) || shadowOf(element)) return;
  asked.add(element);
  suspects.push(element);
}

const takeSuspects = () => suspects.splice(0);
