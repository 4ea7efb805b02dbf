// Commands, spoken to the computer's microphone or typed here.
import { useState } from "preact/hooks";
import { Glyph, Key, Line, Section } from "./parts";
import { deck, perform } from "./state";

const SAYS: Record<string, string> = {
  idle: "Tap to speak",
  opening: "One moment…",
  listening: "Listening…",
  working: "Working…",
};

function Typed() {
  const [text, setText] = useState("");
  const run = async (event: Event) => {
    event.preventDefault();
    if (await perform("command.run", { text })) setText("");
  };
  return (
    <form class="typed" onSubmit={run}>
      <input
        aria-label="Command"
        placeholder="Or type a command"
        maxLength={1000}
        enterkeyhint="go"
        autocapitalize="none"
        value={text}
        onInput={(event) => setText(event.currentTarget.value)}
      />
      <button class="key" aria-label="Run" disabled={!text.trim()}>
        <Glyph name="send" />
      </button>
    </form>
  );
}

export function Voice() {
  const { voice } = deck.value;
  const state = voice?.state ?? "idle";
  return (
    <Section name="voice" title="Voice" needs="voice.toggle" aside={voice?.speaking ? "Speaking" : ""}>
      <div class="ear" data-state={state}>
        <Key action="voice.toggle" kind="orb" label={state === "idle" ? "Listen" : "Stop listening"}>
          <Glyph name={state === "idle" ? "mic" : "stop"} />
        </Key>
        <b>{SAYS[state]}</b>
        {state === "idle" ? (
          <Line kind="about" text={voice?.lastCommand ? `“${voice.lastCommand}”` : "to the computer's microphone"} />
        ) : (
          <Key action="voice.cancel" kind="cancel">
            Cancel
          </Key>
        )}
      </div>
      <Typed />
    </Section>
  );
}
