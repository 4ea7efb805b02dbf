// The virtual pad of Visual Protocol 1. The daemon chooses the lights; this only colours their tokens.
import type { AgentInfo, PadView } from "./api";
import { STATES, StateWord } from "./agents";
import { call, link } from "./link";
import { Icon, Panel } from "./parts";
import { Programme, Prompt } from "./programme";
import { current, goTo } from "./queue";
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

/** A Show's light is a colour, and then the token that stands in for it on a device without RGB. */
function lit(token = "off") {
  const exact = token.startsWith("#") && !token.endsWith(" off") && token.slice(0, 7);
  return exact
    ? { "data-light": exact, style: { "--light": exact } }
    : { "data-light": token.split(" ").pop(), style: { "--light": `var(${colourOf(token)})` } };
}

function Light({ name, kind, token, frame }: { name: string; kind: string; token: string; frame: Partial<PadView> }) {
  const spare = frame.spare?.find((each) => each.key === name);
  const overflow = token === "system:overflow";
  if (!spare) {
    return (
      <span class={kind} {...lit(token)} title={overflow ? "More agents than keys" : undefined}>
        {overflow && "+"}
      </span>
    );
  }
  const label = plain(spare.label);
  const press = () => call("pad.press", { key: name });
  return <button type="button" class={kind} {...lit(token)} title={label} aria-label={label} onClick={press} />;
}

/** Whether every light is part of a picture, and no key a control. */
const painted = ({ playing }: Partial<PadView>) => !!playing && playing.kind !== "demo";

function TopKey({ index, frame }: { index: number; frame: Partial<PadView> }) {
  const [action, token = "off"] = [TOP_RAIL[index], frame.top?.[index]];
  if (!action || painted(frame)) return <Light name={`top${index + 1}`} kind="key" token={token} frame={frame} />;
  const off = token === "off" || !pad.ready.value;
  return (
    <button
      type="button"
      class="key"
      {...lit(token)}
      title={action}
      aria-label={`${action} key`}
      data-guide={frame.playing?.guide === action || undefined}
      disabled={off}
      onClick={() =>
        frame.agent && call("pad.press", { key: action, agent: frame.agent, request: frame.request ?? undefined })
      }
    >
      <Icon name={action} />
    </button>
  );
}

function SlotKey({ slot, frame }: { slot: number; frame: Partial<PadView> }) {
  if (painted(frame)) return <span class="key" {...lit(frame.right?.[slot])} />;
  const id = frame.slots?.[slot] ?? undefined;
  const agent = agentsById.value.get(id ?? "");
  const press = () => {
    goTo(agent?.requests[0]?.id);
    call("pad.press", { key: "select", agent: id });
  };
  return (
    <button
      type="button"
      class="key"
      {...lit(frame.right?.[slot])}
      title={plain(agent?.label ?? frame.playing?.cast?.[slot] ?? "")}
      aria-label={`key ${slot + 1}`}
      data-guide={frame.playing?.guide === String(slot + 1) || undefined}
      disabled={!id || link.value !== "live"}
      onClick={press}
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
      {frame.playing && <Prompt playing={frame.playing} />}
      {!agent && !frame.playing && (
        <p class="hint">The numbered keys choose an agent. The top keys light when they would work.</p>
      )}
      <div class="slab">
        {TOP_RAIL.map((_, index) => (
          <TopKey index={index} frame={frame} />
        ))}
        <span />
        {frame.grid?.map((row, slot) => (
          <>
            {row.map((token, x) => (
              <Light name={slot === 7 ? `bottom${x + 1}` : ""} kind="cell" token={token} frame={frame} />
            ))}
            <SlotKey slot={slot} frame={frame} />
          </>
        ))}
      </div>
      <Programme />
    </Panel>
  );
}
