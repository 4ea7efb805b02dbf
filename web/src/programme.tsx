// The Demo and the Show on the pad's panel: what they say, and the buttons that start and stop them.
import type { OnStage } from "./api";
import { call, hello } from "./link";
import { Button } from "./parts";
import { soundOn, toggleSound } from "./sound";
import { Visible } from "./text";
import { views } from "./views";

export function Prompt({ playing }: { playing: OnStage }) {
  return (
    <div class={`prompt ${playing.kind}`} role="status">
      <span class="muted">
        <Visible text={`${playing.title} · ${playing.heading}`} />
      </span>
      <b>
        <Visible text={playing.text ?? " "} />
      </b>
      {playing.detail && (
        <span class="muted">
          <Visible text={playing.detail} />
        </span>
      )}
    </div>
  );
}

export function Programme() {
  const { playing } = views.frame.value;
  const button = (word: string, verb: "pad.demo" | "pad.show" | "pad.stop") => (
    <Button kind="quiet" onClick={() => call(verb, {})}>
      {word}
    </Button>
  );
  return (
    <div class="programme">
      {hello.value?.admin &&
        (playing ? button("End", "pad.stop") : [button("Demo", "pad.demo"), button("Show", "pad.show")])}
      <Button kind="quiet" onClick={toggleSound}>
        {soundOn.value ? "Sound is on" : "Sound is off"}
      </Button>
    </div>
  );
}
