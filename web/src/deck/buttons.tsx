// The person's own buttons, from deck.json.
import { useEffect, useState } from "preact/hooks";
import type { DeckKey } from "../api";
import { Visible } from "../text";
import { tell } from "../toast";
import { Glyph, Line, Section } from "./parts";
import { deck, hue, initial, perform } from "./state";

/** How long it asks, and how soon a second tap is still the bounce of the first. */
const [ASKS_MS, BOUNCE_MS] = [3000, 300];

function OwnButton({ button: { label, icon, color, confirm, obstacle } }: { button: DeckKey }) {
  const [state, setState] = useState<"ready" | "arming" | "asking" | "busy">("ready");
  useEffect(() => {
    if (state !== "arming" && state !== "asking") return;
    const [next, after] = state === "arming" ? (["asking", BOUNCE_MS] as const) : (["ready", ASKS_MS] as const);
    const timer = setTimeout(() => setState(next), after);
    return () => clearTimeout(timer);
  }, [state]);
  const press = async () => {
    if (obstacle) return tell(obstacle);
    if (confirm && state === "ready") return setState("arming");
    setState("busy");
    await perform("buttons.press", { label });
    setState("ready");
  };
  return (
    <button
      type="button"
      class={`key own ${state} ${obstacle ? "closed" : ""}`}
      style={hue(label, color)}
      disabled={state === "busy" || state === "arming"}
      onClick={press}
    >
      <span class="face" aria-hidden="true">
        <Visible text={icon ?? initial(label)} />
      </span>
      {obstacle && <Glyph name="lock" />}
      <Line text={state === "arming" || state === "asking" ? "Tap again" : label} />
    </button>
  );
}

export function Buttons() {
  const { cockpit } = deck.value;
  return (
    <Section name="buttons" title="Buttons">
      {cockpit?.problem && (
        <p class="red" role="alert">
          <Visible text={cockpit.problem} />
        </p>
      )}
      {cockpit?.buttons.length === 0 ? (
        <p class="empty">
          Your own buttons go in <b>~/.lattices/deck.json</b>, and appear as you save it.
          <code>{'{"buttons": [{"label": "Write", "do": "editor left, browser right"}]}'}</code>
        </p>
      ) : (
        <div class="keys">
          {cockpit?.buttons.map((button) => (
            <OwnButton key={button.label} button={button} />
          ))}
        </div>
      )}
    </Section>
  );
}
