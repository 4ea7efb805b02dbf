// What an act changes: a look before it, the wait until the page is at rest, and a look after it.

/** On a page with more elements, an act's looks leave out what is off the screen and was not touched. */
const LARGE_PAGE = 1500;
const MOST_CHANGES = 2000;
const MOST_ROUNDS = 4;
const LONGEST_ANIMATION = 500;
const EVERYTHING = { subtree: true, childList: true, attributes: true, characterData: true };
/** Animations of anything else, such as a colour, change no line of an outline. */
const MOVING = /transform|translate|scale|opacity|visibility|display|height|width|top|left|right|bottom|margin/;

let before = null;
let passedOver = new Set();
let touched = new Set();
/** The events that asked for a download. The page may yet have cancelled them. */
let downloads = [];
const observer = new MutationObserver((records) => records.forEach(({ target }) => touch(target)));

function touch(node) {
  for (; node && !touched.has(node); node = node.host ?? parentOf(node)) touched.add(node);
}

const noteDownload = (asks) => (event) => before && asks(event) && downloads.push(event);
const isDownloadLink = (node) => node.matches?.("a[download][href]");
globalThis.navigation?.addEventListener("navigate", noteDownload((event) => event.downloadRequest !== null));
// A document with no origin, such as about:blank or a data: URL, gets no navigate events.
addEventListener("click", noteDownload((event) => event.composedPath().some(isDownloadLink)), true);

function begin() {
  [passedOver, touched, downloads] = [new Set(), new Set(), []];
  observer.disconnect();
  const options = {};
  if (elementCount() > LARGE_PAGE) {
    observer.observe(document, EVERYTHING);
    const height = innerHeight;
    options.onRoot = (root) => observer.observe(root, EVERYTHING);
    options.enters = (element) => {
      const box = element.getBoundingClientRect();
      const near = !box.height || (box.bottom > -height / 2 && box.top < height * 1.5);
      if (near || element === document.body || CELLS.has(roleOf(element))) return true;
      passedOver.add(element);
      return false;
    };
  }
  before = new Walk(options).items;
  dispatchEvent(new Event("lattices:arm"));
}

const unfocused = (states) => states.filter((state) => state !== "focused").join();

/** Losing the focus is no news: the line that gains it says as much. */
function same(was, now) {
  const states = was.states.includes("focused") && !now.states.includes("focused") ? unfocused(was.states) : was.states.join();
  return was.name === now.name && was.value === now.value && was.role === now.role && states === now.states.join();
}

/** The lines that differ between `begin` and now. A frame that was born since has only new lines. */
function difference() {
  if (!innerWidth) return { before: [], after: [] };
  observer.takeRecords().forEach(({ target }) => touch(target));
  const enters = (element) => {
    if (!passedOver.has(element)) return true;
    if (!touched.has(element)) return false;
    if (element.childElementCount > 20) for (const child of element.children) passedOver.add(child);
    return true;
  };
  const old = new Map((before ?? []).map((item) => [item.node, item]));
  const after = new Walk({ enters }).items.filter((now) => {
    const was = old.get(now.node);
    return !(was && same(was, now) && old.delete(now.node));
  });
  // That a field has the focus once it is filled goes without saying.
  for (const item of [...old.values(), ...after]) {
    if (givenValues.has(numbers.get(item.node))) item.states = item.states.filter((state) => state !== "focused");
  }
  const some = (items) => items.slice(0, MOST_CHANGES).map(exported);
  return { before: some([...old.values()]), after: some(after) };
}

const delay = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
const nextFrame = () => Promise.race([new Promise(requestAnimationFrame), delay(100)]);
/** The lowest priority: it runs when every task that is already queued has. */
const queuedTasks = () => Promise.race([scheduler.postTask(() => {}, { priority: "background" }), delay(100)]);

function moving() {
  return document.getAnimations().filter((animation) => {
    const left = animation.effect.getComputedTiming().endTime - animation.currentTime;
    return animation.playState === "running" && left < LONGEST_ANIMATION && MOVING.test(animation.transitionProperty ?? "transform");
  });
}

/** Waits for the timers, frames and animations that the act set off. False when there were none. */
async function followUps() {
  const waits = moving().map((animation) => animation.finished);
  if (!dispatchEvent(new Event("lattices:pending", { cancelable: true }))) {
    waits.push(new Promise((resolve) => addEventListener("lattices:ran", resolve, { once: true })));
  }
  if (waits.length) await Promise.race([Promise.allSettled(waits), delay(LONGEST_ANIMATION)]);
  return waits.length > 0;
}

/** `frames` are waited for in any case, since scrolling and resizing reach a page only with its next frame. */
async function settle({ frames, patient, compare }) {
  for (let count = 0; count < frames; count++) await nextFrame();
  for (let round = 0; patient && round < MOST_ROUNDS; round++) {
    await queuedTasks();
    if (!(await followUps())) break;
  }
  const filled = compare ? await filledFields() : [];
  const downloading = downloads.some((event) => !event.defaultPrevented);
  return { ...(compare && difference()), filled, title: document.title, downloading };
}

function end() {
  dispatchEvent(new Event("lattices:disarm"));
  observer.disconnect();
  [before, passedOver, touched, downloads] = [null, new Set(), new Set(), []];
  unguard();
  forgetFields();
}

/** Resolves at the next change to the document, and in any case soon: not every change is a mutation. */
function nextChange() {
  return new Promise((resolve) => {
    const done = () => resolve(watcher.disconnect());
    const watcher = new MutationObserver(done);
    watcher.observe(document, EVERYTHING);
    setTimeout(done, 50);
  });
}
