import { useState } from "preact/hooks";
import type { AgentInfo } from "./api";
import { call, reviewing } from "./link";
import { Badge, Button, Panel, Words } from "./parts";
import { goTo } from "./queue";
import { Starting } from "./starting";
import { pad } from "./steady";
import { Ago, Scroller, Visible } from "./text";
import { agents, views } from "./views";

export const STATES: Record<AgentInfo["state"], { word: string; hue: string }> = {
  running: { word: "Working", hue: "blue" },
  waiting_for_reply: { word: "Idle", hue: "white" },
  user_typing: { word: "Typing", hue: "cyan" },
  waiting_for_approval: { word: "Needs you", hue: "amber" },
  success: { word: "Done", hue: "green" },
  error: { word: "Failed", hue: "red" },
  cancelled: { word: "Stopped", hue: "grey" },
};

export function select(agent: AgentInfo | undefined): void {
  if (!agent) return;
  goTo(agent.requests[0]?.id);
  call("agents.select", { agent: agent.id });
}

export function StateWord({ agent }: { agent: AgentInfo }) {
  const { word, hue } = STATES[agent.unread && agent.state === "waiting_for_reply" ? agent.unread : agent.state];
  return <span class={`state ${hue}`}>{word}</span>;
}

function Controls({ agent }: { agent: AgentInfo }) {
  const [replying, setReplying] = useState(false);
  const off = !pad.ready.value;
  const target = { agent: agent.id };
  if (replying) {
    const reply = async (text: string) =>
      text && (await call("agents.reply", { ...target, text })) && setReplying(false);
    return (
      <Words
        prompt="Your reply"
        send="Send"
        kind="primary"
        disabled={off}
        onSend={reply}
        onCancel={() => setReplying(false)}
      />
    );
  }
  return (
    <div class="controls">
      <Button shortcut="v" onClick={() => (reviewing.value = { agent: agent.id })}>
        Review
      </Button>
      {agent.actions.includes("stop") && (
        <Button kind="reject" shortcut="s" disabled={off} onClick={() => call("agents.stop", target)}>
          Stop
        </Button>
      )}
      {agent.actions.includes("retry") && (
        <Button shortcut="t" disabled={off} onClick={() => call("agents.retry", target)}>
          Retry
        </Button>
      )}
      {agent.canReply && (
        <Button shortcut="m" disabled={off} onClick={() => setReplying(true)}>
          Reply
        </Button>
      )}
      {agent.canFocus && (
        <Button shortcut="g" disabled={off} onClick={() => call("agents.focus", target)}>
          Terminal
        </Button>
      )}
    </div>
  );
}

function Agent({ agent }: { agent: AgentInfo }) {
  return (
    <li class="agent" aria-current={agent.selected}>
      <button type="button" class="row" onClick={() => select(agent)}>
        <Badge agent={agent} />
        <span class="grow">
          <b class="line">
            <Visible text={agent.label} />
          </b>
          <span class="line muted">
            <StateWord agent={agent} /> · <Visible text={agent.backend} />
          </span>
          {agent.unread && agent.message && !agent.selected && (
            <span class="line muted">
              <Visible text={agent.message.slice(0, 200)} />
            </span>
          )}
        </span>{" "}
        {agent.unread && <span class="unread">New</span>}
        <Ago time={agent.since} />
      </button>
      {agent.selected && agent.message && (
        <Scroller>
          <p class="prose">
            <Visible text={agent.message} />
          </p>
        </Scroller>
      )}
      {agent.selected && <Controls agent={agent} />}
    </li>
  );
}

export function Agents() {
  const count = agents.value.length;
  const [starting, setStarting] = useState(false);
  return (
    <Panel
      name="agents"
      title="Agents"
      aside={
        <Button kind="quiet aside" icon="plus" shortcut="n" onClick={() => setStarting(true)}>
          New agent
        </Button>
      }
      error={views.agents.value.error}
    >
      <ul>
        {agents.value.map((agent) => (
          <Agent key={agent.id} agent={agent} />
        ))}
      </ul>
      {!count && <p class="hint">Each agent gets a number and a colour here, and a key on the pad.</p>}
      {starting && <Starting onClose={() => setStarting(false)} />}
    </Panel>
  );
}
