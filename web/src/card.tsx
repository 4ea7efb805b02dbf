// One request. Its buttons carry its id, so they can answer no other.
import { useState } from "preact/hooks";
import type { AgentInfo, AgentRequest } from "./api";
import { call } from "./link";
import { Badge, Button, Words } from "./parts";
import { answerOf, Asking, UNANSWERED } from "./questions";
import { cards } from "./steady";
import { Subject } from "./subject";
import { Ago, plain, Scroller, Visible } from "./text";

const WANTS: Record<AgentRequest["kind"], string> = {
  command: "wants to run",
  edit: "wants to edit",
  question: "asks",
  plan: "has a plan",
  tool: "asks for approval",
  attention: "wants your keyboard and pointer",
  trust: "asks you to trust a project",
};

interface Props {
  request: AgentRequest;
  agent: AgentInfo | undefined;
  /** The keyboard acts on this one. */
  current: boolean;
  onTouch: (id: string) => void;
}

export function Card({ request, agent, current, onTouch }: Props) {
  const { id, questions = [], actions } = request;
  const [choices, setChoices] = useState(() => questions.map(() => UNANSWERED));
  const [explaining, setExplaining] = useState(false);
  const [sending, setSending] = useState(false);

  const answers = choices.map(answerOf);
  const can = (action: "approve" | "reject") => cards.ready.value && !sending && actions.includes(action);

  const send = async (answering: Promise<unknown>) => {
    setSending(true);
    if (!(await answering)) setSending(false);
  };
  const approve = () => send(call("agents.approve", { request: id, answers }));
  const reject = (reason = "") => send(call("agents.reject", { request: id, reason: reason || undefined }));
  const submit = (event: KeyboardEvent) => {
    const inField = event.target instanceof HTMLInputElement;
    if (event.key === "Enter" && !event.isComposing && inField && can("approve") && answers.every(Boolean)) approve();
  };

  return (
    <article
      class="card"
      data-request={id}
      aria-current={current}
      aria-label={`${plain(request.label)} ${WANTS[request.kind]}`}
      onPointerDown={() => onTouch(id)}
      onFocusIn={() => onTouch(id)}
    >
      <header>
        <Badge agent={agent} />
        <div>
          <h3>
            <bdi>
              <Visible text={request.label} />
            </bdi>{" "}
            <span>{WANTS[request.kind]}</span>
          </h3>
          <p class="muted">
            <Visible text={[agent?.backend, request.tool, request.cwd].filter(Boolean).join(" · ")} />
          </p>
        </div>
        <Ago time={request.askedAt} />
      </header>
      <Scroller>
        <Subject request={request} />
        <div class="questions" onKeyDown={submit}>
          {questions.map((question, index) => (
            <Asking
              group={`${id}-${index}`}
              question={question}
              choice={choices[index] ?? UNANSWERED}
              onChange={(choice) => setChoices(choices.map((each, at) => (at === index ? choice : each)))}
            />
          ))}
        </div>
      </Scroller>
      {explaining ? (
        <Words
          prompt="Tell it why, or what to do instead"
          send="Reject"
          kind="reject"
          disabled={!can("reject")}
          onSend={reject}
          onCancel={() => setExplaining(false)}
        />
      ) : (
        <footer>
          <Button
            kind="quiet"
            icon="terminal"
            shortcut={current && "f"}
            disabled={!agent?.canFocus || !cards.ready.value}
            onClick={() => call("agents.focus", { agent: request.agent })}
          >
            Terminal
          </Button>
          <Button
            kind="quiet"
            icon="reply"
            shortcut={current && "R"}
            disabled={!can("reject")}
            onClick={() => setExplaining(true)}
          >
            Say why not
          </Button>
          <Button kind="reject" shortcut={current && "r"} disabled={!can("reject")} onClick={() => reject()}>
            Reject
          </Button>
          <Button
            kind="approve"
            shortcut={current && "a"}
            disabled={!can("approve") || !answers.every(Boolean)}
            onClick={approve}
          >
            {questions.length ? "Answer" : "Approve"}
          </Button>
        </footer>
      )}
    </article>
  );
}
