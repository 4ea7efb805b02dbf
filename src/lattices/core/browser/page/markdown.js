// A page's main text as Markdown.

const FURNITURE = words("banner complementary contentinfo navigation search");
const UNREAD = words("audio button canvas input select svg textarea video");
// Stands for a space that tidying must keep: indentation, and whatever is inside a code block.
const KEPT_SPACE = "\u0001";
const KEPT_BREAK = "\u0002";

function mainContent() {
  const only = (selector) => {
    const found = [...document.querySelectorAll(selector)].filter(shows);
    return found.length === 1 && found[0].textContent.trim() ? found[0] : null;
  };
  return only("main, [role=main]") ?? only("article") ?? document.body ?? document.documentElement;
}

function markdown(number) {
  const text = paragraphs(converted(number ? elementOf(number) : mainContent()));
  return [document.title, text.replaceAll(KEPT_SPACE, " ").replaceAll(KEPT_BREAK, "\n").replace(/ +$/gm, "")];
}

const paragraphs = (text) => text.replace(/ {2,}/g, " ").replace(/ ?\n ?/g, "\n").replace(/\n{3,}/g, "\n\n").trim();
const block = (text) => `\n\n${text}\n\n`;
const prefixed = (text, first, rest) => first + paragraphs(text).replace(/[\n\u0002]/g, (end) => end + rest);
const around = (text, mark) => text.replace(/^(\s*)(.+?)(\s*)$/s, (all, lead, core, trail) => (core.trim() ? lead + mark + core + mark + trail : all));

function contentOf(element) {
  const part = (node) => {
    if (node.nodeType === Node.TEXT_NODE) return node.data.replace(/\s+/g, " ");
    const skipped = node.nodeType !== Node.ELEMENT_NODE || UNREAD.has(node.localName) || FURNITURE.has(roleOf(node));
    return skipped ? "" : converted(node);
  };
  return childrenOf(element).map(part).join("");
}

function converted(element) {
  const tag = element.localName;
  const { display, visibility } = getComputedStyle(element);
  if (UNRENDERED.has(tag) || display === "none" || visibility !== "visible" || element.ariaHidden === "true") return "";
  switch (tag) {
    case "h1": case "h2": case "h3": case "h4": case "h5": case "h6":
      return block(`${"#".repeat(tag[1])} ${tidy(contentOf(element))}`);
    case "a": {
      const text = contentOf(element);
      const leads = /^(https?|mailto):/.test(element.href) && !element.getAttribute("href").startsWith("#");
      return leads && text.trim() ? `[${tidy(text)}](${element.href.replaceAll(")", "%29")})` : text;
    }
    case "img":
      return element.alt ? `![${tidy(element.alt)}](${element.src.startsWith("http") ? element.src : ""})` : "";
    case "b": case "strong":
      return around(contentOf(element), "**");
    case "em": case "i":
      return around(contentOf(element), "*");
    case "code": case "kbd": case "samp":
      return around(element.textContent.replace(/\s+/g, " "), element.textContent.includes("`") ? "``" : "`");
    case "pre":
      return block(fenced(element.innerText.trimEnd()).replaceAll(" ", KEPT_SPACE).replaceAll("\n", KEPT_BREAK));
    case "iframe": case "frame": // the driver puts the frame's own text here
      return block(`\u0003${numberOf(element)}\u0003`);
    case "br":
      return "\n";
    case "hr":
      return block("---");
    case "blockquote":
      return block(prefixed(contentOf(element), "> ", `>${KEPT_SPACE}`));
    case "ol": case "ul":
      return block(listed(element));
    case "table":
      return block(element.querySelector("table") ? contentOf(element) : tabulated(element));
  }
  return display.startsWith("inline") || display === "contents" ? contentOf(element) : block(contentOf(element));
}

function fenced(code) {
  const fence = (code.match(/`{3,}/g) ?? []).reduce((longest, run) => (run.length < longest.length ? longest : `${run}\``), "```");
  return `${fence}\n${code}\n${fence}`;
}

function listed(list) {
  const entries = [...list.children].map(converted).filter((text) => text.trim());
  const bullet = (index) => (list.localName === "ol" ? `${list.start + index}. ` : "- ");
  const tight = (text) => paragraphs(text).replaceAll("\n\n", "\n");
  return entries.map((text, index) => prefixed(tight(text), bullet(index), KEPT_SPACE.repeat(bullet(index).length))).join("\n");
}

function tabulated(table) {
  const cell = (each) => tidy(converted(each).replaceAll(KEPT_BREAK, " ")).replaceAll("|", "\\|");
  const rows = [...table.rows].filter(shows).map((row) => [...row.cells].map(cell));
  if (rows.length) rows.splice(1, 0, rows[0].map(() => "---"));
  return (table.caption ? converted(table.caption) : "") + rows.map((cells) => `| ${cells.join(" | ")} |`).join("\n");
}
