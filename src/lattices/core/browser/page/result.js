// Turns what a caller's expression gave into JSON, in the page's own world.
async function result(given, element) {
  const value = await (typeof given === "function" ? given(element) : given);
  const above = [];
  return JSON.stringify(value, function plain(key, each) {
    if (typeof each === "bigint" || each instanceof Error) return String(each);
    if (typeof each === "string") return each.toWellFormed();
    if (each === null || typeof each !== "object") return each;
    if (each instanceof Node) return each.cloneNode().outerHTML ?? each.nodeValue ?? each.nodeName;
    above.length = above.findIndex(({ copy }) => copy === this) + 1;
    if (each === window || above.some(({ original }) => original === each)) return "[circular]";
    const listed = each instanceof Set || each instanceof NodeList || each instanceof HTMLCollection;
    const copy = each instanceof Map ? Object.fromEntries(each) : listed ? [...each] : each;
    above.push({ original: each, copy });
    return copy;
  });
}
