// What the driver may call. The files before this one share its scope, in a world that the page cannot see into.

function showsText(text) {
  const sought = tidy(text).toLowerCase();
  if (tidy(document.body?.innerText ?? "").toLowerCase().includes(sought)) return true;
  return innerWidth > 0 && new Walk().items.some(({ name, value }) => `${name} ${value}`.toLowerCase().includes(sought));
}

/** The position of the innermost thing that scrolls at a point. */
function scrollAt(x, y) {
  const scrolls = (each) =>
    (each.scrollHeight > each.clientHeight || each.scrollWidth > each.clientWidth) && /auto|scroll/.test(getComputedStyle(each).overflow);
  let element = elementAt(x, y);
  while (element && !scrolls(element)) element = parentOf(element);
  if (!element || element === document.body) element = document.scrollingElement ?? document.documentElement;
  return { top: Math.round(element.scrollTop), most: element.scrollHeight - element.clientHeight };
}

const CALLS = {
  aim, begin, boxOf, end, expectValue, filledFields, focus, inspect, isBehindDialog, listOf, markdown, matching, nextChange,
  nextFrame, outline, passwordValues, pick, restoreStorage, saveStorage, scrollAt, selectContent, settle, showsText,
  takesFiles, through, unguard,
  showsSelector: (selector) => select(selector).some(shows),
  viewport: () => ({ x: scrollX, y: scrollY, width: innerWidth, height: innerHeight }),
};

const isOurOwn = () => document.head?.querySelector('meta[name=application-name]:is([content="Lattices Pad"], [content="Lattices Deck"])');

/** Our own pages pair by the code in their link. Their scripts are deferred, so this policy comes before them. */
const muteOurOwn = () =>
  document.addEventListener("readystatechange", () => {
    if (!isOurOwn()) return;
    document.head.append(Object.assign(document.createElement("meta"), { httpEquiv: "Content-Security-Policy", content: "default-src 'none'" }));
  }, { once: true });

async function answer(name, given, forAgent, riders) {
  try {
    for (const [rider, its] of riders) CALLS[rider](...its);
    if (forAgent && isOurOwn()) {
      throw new Refusal("person_only", "This page is where the person answers agents or works the deck, so no agent may use it.");
    }
    return { value: (await CALLS[name](...given)) ?? null };
  } catch (error) {
    return { refusal: error instanceof Refusal ? error : new Refusal("page_error", `The page could not be read: ${error}`) };
  }
}

// One JSON text crosses the protocol several times faster than the same value as an object.
const call = async (...request) =>
  JSON.stringify(await answer(...request)).replace(/\\\\|\\ud[89a-f]\w\w/g, (escape) => (escape.length > 2 ? "\ufffd" : escape));

globalThis.lattices = { call, adoptRoot, elementOf, numberOf, takeSuspects };
