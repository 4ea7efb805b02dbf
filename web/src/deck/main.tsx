import { render } from "preact";
import { Gate } from "../gate";
import { link, start } from "../link";
import { counted } from "../text";
import { Toast } from "../toast";
import { Buttons } from "./buttons";
import { Layers, Sessions } from "./lists";
import { Glyph, Key, Line } from "./parts";
import { Dock, Stage } from "./stage";
import { deck, outcome, windows } from "./state";
import { Tiling } from "./tiling";
import { Voice } from "./voice";

/** A window's id says nothing to somebody who has only this page. */
const WID = / \d{6,}\b/g;
const LINK = { live: ["Live", "green"], lost: ["Reconnecting…", "red"], connecting: ["Connecting…", "muted"] };

function Spaces() {
  const spaces = deck.value.spaces ?? [];
  return (
    <nav class="spaces" aria-label="Spaces">
      {spaces.length > 1 &&
        spaces.map(({ id, name, isCurrent }, index) => (
          <Key action="spaces.focusIndex" payload={{ index }} kind="space" current={isCurrent}>
            <Line text={name} />
            {windows.value.some((each) => each.spaceIds.includes(id)) && <i />}
          </Key>
        ))}
    </nav>
  );
}

function Top({ state }: { state: keyof typeof LINK }) {
  const { host, history, questions } = deck.value;
  const [word, colour] = LINK[state];
  return (
    <header class="top">
      <div class="row">
        <img src="icon.svg" alt="" width={36} height={36} />
        <div>
          <h1 class="line">{host ?? "Lattices"}</h1>
          <span class={`state ${colour}`} role="status">
            {word}
          </span>
        </div>
        {!!questions?.length && <span class="count">{counted(questions.length, "request")}</span>}
      </div>
      <Spaces />
      <Key action="history.undoLast" kind="undo" label="Undo" disabled={history?.length === 0}>
        <Glyph name="undo" />
        <span>
          <b>Undo</b>
          {history?.[0] && <Line kind="about" text={history[0].summary.replace(WID, "")} />}
        </span>
      </Key>
    </header>
  );
}

function Deck() {
  if (link.value === "unpaired") return <Gate />;
  return (
    <div class="deck" data-link={link.value}>
      <Top state={link.value} />
      <div class="side left">
        <Layers />
        <Sessions />
      </div>
      <main>
        <Stage />
        <Dock />
        <Buttons />
      </main>
      <div class="side right">
        <Tiling />
        <Voice />
      </div>
      <p class="unseen" aria-live="polite">
        {outcome}
      </p>
      <Toast />
    </div>
  );
}

render(<Deck />, document.body);
start();
