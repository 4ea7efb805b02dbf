// The keyboard. A shortcut presses the button that shows it, so it can do nothing that a click could not.
import { select } from "./agents";
import { Dialog } from "./parts";
import { step } from "./queue";
import { cards } from "./steady";
import { agents } from "./views";

const HELP: Record<string, [keys: string, meaning: string][]> = {
  Requests: [
    ["j k", "Next, previous"],
    ["a", "Approve, or answer"],
    ["r", "Reject"],
    ["R", "Reject and say why"],
    ["f", "Go to its terminal"],
  ],
  Agents: [
    ["1–8", "Select"],
    ["v", "Review its work"],
    ["n", "Start a new one"],
    ["s", "Stop"],
    ["t", "Retry"],
    ["m", "Reply"],
    ["g", "Go to its terminal"],
  ],
  Page: [
    ["x", "Take your desktop back"],
    ["X", "Stop input on every desktop"],
    ["d", "Devices"],
    ["?", "These keys"],
  ],
};

const TYPING_PAUSE_MS = 2000;
let typingUntil = 0;

function inView(element: Element): boolean {
  const { left, top, width, height } = element.getBoundingClientRect();
  return element.contains(document.elementFromPoint(left + width / 2, top + height / 2));
}

function press(key: string): void {
  const button = document.querySelector<HTMLButtonElement>(`[aria-keyshortcuts="${CSS.escape(key)}"]`);
  const card = button?.closest(".card");
  if (!button) return;
  if (card && !inView(button)) card.scrollIntoView({ block: "nearest", inline: "center" });
  else if (!button.disabled) button.click();
  else if (key === "a" && cards.ready.value) card?.querySelector("input")?.focus();
}

/** A field can vanish under the person's fingers, and the rest of their sentence must not act as shortcuts. */
function isTyping({ key, target }: KeyboardEvent): boolean {
  const inField =
    target instanceof HTMLTextAreaElement || (target instanceof HTMLInputElement && target.type === "text");
  const typing = inField || performance.now() < typingUntil;
  if (inField && key === "Escape") target.blur();
  typingUntil = typing && key !== "Escape" && key !== "Enter" ? performance.now() + TYPING_PAUSE_MS : 0;
  return typing;
}

export function onKey(event: KeyboardEvent): void {
  const { key } = event;
  if (isTyping(event) || !/^\S$/.test(key) || event.ctrlKey || event.metaKey || event.altKey) return;
  if (document.querySelector("dialog[open]")) return;
  event.preventDefault();
  if (key === "j" || key === "k") step(key === "j" ? 1 : -1);
  else if (/[1-8]/.test(key)) select(agents.value.find((agent) => agent.slot === Number(key) - 1));
  else if (!event.repeat) press(key);
}

export function Keys({ onClose }: { onClose: () => void }) {
  return (
    <Dialog title="Keys" onClose={onClose}>
      <div class="keys">
        {Object.entries(HELP).map(([group, rows]) => (
          <section>
            <h3>{group}</h3>
            {rows.map(([keys, meaning]) => (
              <p class="row">
                <span class="grow">{meaning}</span>
                {keys.split(" ").map((key) => (
                  <kbd>{key}</kbd>
                ))}
              </p>
            ))}
          </section>
        ))}
      </div>
    </Dialog>
  );
}
