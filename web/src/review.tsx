// An agent's card: what it did, the proof, and the way to answer it.
import { useEffect, useRef, useState } from "preact/hooks";
import { StateWord } from "./agents";
import type { AgentCard, AgentInfo, ChangedFile, DevServer } from "./api";
import { ask, call, hello, link, reviewing } from "./link";
import { Badge, Button, Icon } from "./parts";
import { Proof } from "./proof";
import { Screen } from "./screen";
import { Ago, counted, Lines, plain, Visible } from "./text";
import { Toast } from "./toast";
import { agentsById, type Problem } from "./views";

const REFRESH_MS = 5000;
const PRESENT_MS = 60_000;
const OPEN_LINES = 150;
const TOUCHES = ["pointerdown", "keydown", "wheel"];

let touchedAt = Date.now();
for (const event of TOUCHES) addEventListener(event, () => (touchedAt = Date.now()), true);
/** A card left open on an empty desk must not keep the phone quiet. */
const isLooking = () => !document.hidden && Date.now() - touchedAt < PRESENT_MS;

/** Read when the agent's state changes, and again and again while the person is there. */
function useCard({ id, state }: AgentInfo) {
  const [read, setRead] = useState<{ result?: AgentCard; error?: Problem }>({});
  useEffect(() => {
    let [open, reading] = [true, false];
    const refresh = async () => {
      if (isLooking()) ask("agents.glance", { agent: id });
      if (reading) return;
      reading = true;
      const reply = await ask("agents.card", { agent: id, diff: true });
      reading = false;
      if (open) setRead((old) => ({ result: reply.result ?? old.result, error: reply.error }));
    };
    refresh();
    const timer = setInterval(() => isLooking() && refresh(), REFRESH_MS);
    return () => {
      open = false;
      clearInterval(timer);
    };
  }, [id, state]);
  return read;
}

/** A result that comes while the card is open is seen only at the next touch: they may have walked away. */
function useSeen({ id, unread }: AgentInfo): void {
  const justOpened = useRef(true);
  useEffect(() => {
    const [touches, see] = [new AbortController(), () => ask("agents.seen", { agent: id })];
    if (unread && justOpened.current && !document.hidden) see();
    else if (unread) for (const each of TOUCHES) addEventListener(each, see, { once: true, signal: touches.signal });
    justOpened.current = false;
    return () => touches.abort();
  }, [unread]);
}

const kindOf = (line: string) => ({ "+": "added", "-": "removed", "@": "hunk", "\\": "hunk" })[line[0] ?? ""] ?? "same";
const linesOf = (files: ChangedFile[], side: "added" | "removed") =>
  files.reduce((sum, each) => sum + (each[side] ?? 0), 0);

function Counts({ files }: { files: ChangedFile[] }) {
  return (
    <span class="counts">
      <span class="green">+{linesOf(files, "added")}</span> <span class="red">−{linesOf(files, "removed")}</span>
    </span>
  );
}

function File({ file, short }: { file: ChangedFile; short: boolean }) {
  const [open, setOpen] = useState(short && !!file.diff);
  const lines = (file.added ?? 0) + (file.removed ?? 0);
  return (
    <details class="diff" open={open} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary class="row">
        <span class="code grow">
          <Visible text={file.path} />
        </span>
        {file.added === null ? <span class="counts muted">binary</span> : <Counts files={[file]} />}
      </summary>
      {open && file.diff && (
        <div class="code">
          <Lines text={file.diff} kindOf={kindOf} />
        </div>
      )}
      {open && !file.diff && <p class="hint">{lines ? "Too long to show here." : "There are no lines to show."}</p>}
    </details>
  );
}

function Changes({ card: { files, moreFiles = 0, base, note } }: { card: AgentCard }) {
  if (!base && !note) return null;
  const short = linesOf(files, "added") + linesOf(files, "removed") <= OPEN_LINES;
  return (
    <section aria-label="Changes">
      <h3 class="row">
        <span class="grow">{files.length ? `${counted(files.length + moreFiles, "file")} changed` : "Changes"}</span>
        {files.length > 0 && <Counts files={files} />}
      </h3>
      {files.map((file) => (
        <File key={file.path} file={file} short={short} />
      ))}
      {moreFiles > 0 && <p class="hint">And {moreFiles} more.</p>}
      {!files.length && (
        <p class="hint">
          <Visible text={note ?? "Nothing has changed yet."} />
        </p>
      )}
    </section>
  );
}

/** A phone reaches a dev server by the name that it reaches this page by. Another machine's cannot be guessed. */
function Address({ server: { port, shared }, host }: { server: DevServer; host?: string }) {
  const here = hello.value?.admin;
  if (host || !(here || shared)) {
    return <span class="chip muted">{plain(`Port ${port}, ${host ? `on ${host}` : "on the computer only"}`)}</span>;
  }
  const address = `${here ? "localhost" : location.hostname}:${port}`;
  return (
    <a class="chip code" href={`http://${address}/`} target="_blank" rel="noreferrer">
      {address} ↗
    </a>
  );
}

function Reply({ agent }: { agent: AgentInfo }) {
  const [text, setText] = useState("");
  const [sending, setSending] = useState(false);
  const ready = agent.canReply && link.value === "live" && !sending && !!text.trim();
  const send = async (event: Event) => {
    event.preventDefault();
    if (!ready) return;
    setSending(true);
    if (await call("agents.reply", { agent: agent.id, text })) setText("");
    setSending(false);
  };
  if (agent.requests.length) {
    return (
      <Button kind="primary" onClick={() => (reviewing.value = { request: agent.requests[0]?.id })}>
        See what it asks
      </Button>
    );
  }
  if (!agent.pane) return <p class="hint">Only an agent in a tmux pane can be replied to from here.</p>;
  return (
    <form class="row" onSubmit={send}>
      <textarea
        class="grow"
        rows={1}
        aria-label="Your reply"
        placeholder={agent.canReply ? "Your reply" : "Reply when it has finished"}
        maxLength={10_000}
        value={text}
        onInput={(event) => setText(event.currentTarget.value)}
        onKeyDown={(event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && send(event)}
      />
      {agent.actions.includes("stop") && (
        <Button kind="reject" onClick={() => call("agents.stop", { agent: agent.id })}>
          Stop
        </Button>
      )}
      <Button kind="primary" disabled={!ready}>
        Send
      </Button>
    </form>
  );
}

function Sheet({ agent }: { agent: AgentInfo }) {
  const dialog = useRef<HTMLDialogElement>(null);
  const { result: card, error } = useCard(agent);
  useSeen(agent);
  useEffect(() => dialog.current?.showModal(), []);
  return (
    <dialog ref={dialog} class="review" aria-label={agent.label} onClose={() => (reviewing.value = {})}>
      <header class="row">
        <Badge agent={agent} />
        <div class="grow">
          <h2 class="line" tabIndex={-1} autofocus>
            <Visible text={agent.label} />
          </h2>
          <p class="line muted">
            <StateWord agent={agent} /> · <Visible text={agent.backend} /> · <Ago time={agent.since} />
          </p>
        </div>
        <Button kind="quiet" label="Close" onClick={() => dialog.current?.close()}>
          <Icon name="reject" />
        </Button>
      </header>
      <div class="body" aria-busy={!card && !error}>
        <p class="chips">
          {card?.branch && (
            <span class="chip code" aria-label="Branch">
              <Icon name="branch" />
              <Visible text={card.branch} />
            </span>
          )}
          {card?.servers.map((server) => (
            <Address key={server.port} server={server} host={agent.metadata?.host} />
          ))}
        </p>
        {agent.message && (
          <p class="prose">
            <Visible text={agent.message} />
          </p>
        )}
        {error && (
          <p class="hint red">
            <Visible text={`${error.message} ${error.hint}`} />
          </p>
        )}
        {card && <Proof agent={agent.id} files={card.proof} />}
        {card?.desktop && <Screen agent={agent.id} />}
        {card && <Changes card={card} />}
      </div>
      <footer>
        <Reply agent={agent} />
      </footer>
      <Toast />
    </dialog>
  );
}

export function Review() {
  const agent = agentsById.value.get(reviewing.value.agent ?? "");
  return agent ? <Sheet key={agent.id} agent={agent} /> : null;
}
