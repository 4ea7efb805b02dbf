import { useState } from "preact/hooks";
import type { Calls, Run } from "./api";
import { call } from "./link";
import { Dialog, Panel } from "./parts";
import { Ago, counted, Visible } from "./text";
import { views } from "./views";

type Opened = Calls["runs.get"]["result"];

const STATES: Record<Run["state"], { word: string; hue: string }> = {
  created: { word: "Begun", hue: "muted" },
  running: { word: "Running", hue: "blue" },
  completed: { word: "Done", hue: "green" },
  failed: { word: "Failed", hue: "red" },
};

function Steps({ opened, onClose }: { opened: Opened; onClose: () => void }) {
  return (
    <Dialog title={opened.title} onClose={onClose}>
      <ul class="ruled">
        {opened.trace.map((step) => (
          <li class="row">
            <span class="grow prose">
              <Visible
                text={
                  step.summary ??
                  Object.values(step.params)
                    .filter((each) => typeof each === "string")
                    .join(" · ")
                }
              />
              {step.error && (
                <span class="line red">
                  <Visible text={step.error} />
                </span>
              )}
            </span>
            <code class="muted">{step.verb}</code>
          </li>
        ))}
      </ul>
      <p class="hint">
        {opened.steps > opened.trace.length && `The last ${opened.trace.length} of `}
        {counted(opened.steps, "step")}. For its pictures, run <code>lattices runs report {opened.id}</code>
      </p>
    </Dialog>
  );
}

export function Runs() {
  const { runs, error } = views.runs.value;
  const [opened, setOpened] = useState<Opened>();
  return (
    <Panel name="runs" title="Runs" error={error}>
      <ul class="ruled">
        {runs?.map((run) => (
          <li key={run.id}>
            <button type="button" class="row" onClick={async () => setOpened(await call("runs.get", { id: run.id }))}>
              <span class="grow">
                <b class="line">
                  <Visible text={run.title} />
                </b>
                <span class="line muted">
                  <span class={`state ${STATES[run.state].hue}`}>{STATES[run.state].word}</span> ·{" "}
                  <Visible text={run.agent ?? "you"} />
                </span>
              </span>
              <Ago time={run.startedAt} />
            </button>
          </li>
        ))}
      </ul>
      {!runs?.length && <p class="hint">What agents do in apps and the browser is recorded here, step by step.</p>}
      {opened && <Steps opened={opened} onClose={() => setOpened(undefined)} />}
    </Panel>
  );
}
