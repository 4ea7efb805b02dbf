// The virtual pad of Visual Protocol 1. The daemon chooses the lights; this only colours their tokens.
import type { AgentInfo, PadFrame } from "./api";
import { select, STATES, StateWord } from "./agents";
import { call, link } from "./link";
import { Icon, Panel } from "./parts";
import { current } from "./queue";
import { pad } from "./steady";
import { Subject } from "./subject";
import { plain, Scroller, Visible } from "./text";
import { agentsById, queue, views } from "./views";

type Action = AgentInfo["actions"][number];

const TOP_RAIL: (Action | null)[] = ["approve", "reject", null, null, null, null, "retry", "stop"];
const ACTION_HUES: Record<Action, string> = { approve: "green", reject: "red", retry: "blue", stop: "red" };

function colourOf(token: string): string {
  const [role, name = ""] = token.split(":");
  if (role === "state") return `--pad-${STATES[name as AgentInfo["state"]].hue}`;
  if (role === "action") return `--pad-${ACTION_HUES[name as Action]}`;
  if (role === "accent") return `--accent-${name}`;
  return { system: "--pad-amber", activity: "--pad-blue", idle: "--pad-idle" }[role ?? ""] ?? "--pad-off";
}

const lit = (token = "off") => ({ "data-light": token, style: { "--light": `var(${colourOf(token)})` } });

function TopKey({ index, frame }: { index: number; frame: Partial<PadFrame> }) {
  const [action, token = "off"] = [TOP_RAIL[index], frame.top?.[index]];
  if (!action) {
    return (
      <span class="key" {...lit(token)} title={token === "off" ? undefined : "More agents than keys"}>
        {token !== "off" && "+"}
      </span>
    );
  }
  const off = token === "off" || !pad.ready.value;
  return (
    <button
      type="button"
      class="key"
      {...lit(token)}
      title={action}
      aria-label={`${action} key`}
      disabled={off}
      onClick={() =>
        frame.agent && call("agents.press", { action, agent: frame.agent, request: frame.request ?? undefined })
      }
    >
      <Icon name={action} />
    </button>
  );
}

function SlotKey({ slot, frame }: { slot: number; frame: Partial<PadFrame> }) {
  const agent = agentsById.value.get(frame.slots?.[slot] ?? "");
  return (
    <button
      type="button"
      class="key"
      {...lit(frame.right?.[slot])}
      title={agent && plain(agent.label)}
      aria-label={`key ${slot + 1}`}
      disabled={!agent || link.value !== "live"}
      onClick={() => select(agent)}
    >
      {slot + 1}
    </button>
  );
}

export function Pad() {
  const frame = views.frame.value;
  const agent = agentsById.value.get(frame.agent ?? "");
  const request = queue.value.find((each) => each.id === frame.request);
  const target = agent && (
    <>
      <b class="line aside">
        <Visible text={agent.label} />
      </b>
      <StateWord agent={agent} />
    </>
  );
  return (
    <Panel name="pad" title="Pad" aside={target} error={frame.error}>
      {request && (
        <Scroller key={request.id} kind={request.id === current.value?.id ? "beside" : ""}>
          <Subject request={request} />
        </Scroller>
      )}
      {!agent && <p class="hint">The numbered keys choose an agent. The top keys light when they would work.</p>}
      <div class="slab">
        {TOP_RAIL.map((_, index) => (
          <TopKey index={index} frame={frame} />
        ))}
        <span />
        {frame.grid?.map((row, slot) => (
          <>
            {row.map((token) => (
              <span class="cell" {...lit(token)} />
            ))}
            <SlotKey slot={slot} frame={frame} />
          </>
        ))}
      </div>
    </Panel>
  );
}
