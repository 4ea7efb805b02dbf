// The small pieces that every panel is made of.
import type { ComponentChildren } from "preact";
import { useEffect, useLayoutEffect, useRef } from "preact/hooks";
import type { AgentInfo } from "./api";
import { Visible } from "./text";
import type { Problem } from "./views";

const PATHS = {
  approve: "M4 10.5l4 4 8-9",
  reject: "M5 5l10 10M15 5L5 15",
  retry: "M16 10a6 6 0 1 1-2-4.5M14.5 2.5v3.5H11",
  stop: "M5.5 5.5h9v9h-9z",
  reply: "M3.5 4.5h13v9H9l-3.5 3v-3h-2z",
  terminal: "M4 5.5l4.5 4.5L4 14.5M10.5 15H16",
  phone: "M6 2.5h8v15H6zM9.5 14.5h1",
  queue: "M3 11l2.5-7h9l2.5 7v5H3zM3 11h4l1 2h4l1-2h4",
  agents: "M7.5 5H17M7.5 10H17M7.5 15H17M3.5 5h.1M3.5 10h.1M3.5 15h.1",
  pad: "M3.5 3.5h5v5h-5zM11.5 3.5h5v5h-5zM3.5 11.5h5v5h-5zM11.5 11.5h5v5h-5z",
  desk: "M2.5 4h15v10h-15zM7 17h6",
  branch: "M6 3v14M14 4v3a4 4 0 0 1-4 4H6",
  plus: "M10 4v12M4 10h12",
  dash: "M6 10h8",
};
export type IconName = keyof typeof PATHS;

export function Icon({ name }: { name: IconName }) {
  return (
    <svg class="icon" viewBox="0 0 20 20" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}

interface ButtonProps {
  children: ComponentChildren;
  onClick?: () => unknown;
  /** The key that presses it. */
  shortcut?: string | false;
  icon?: IconName;
  /** The word for a screen reader, where the children are too few or a phone hides them. */
  label?: string;
  kind?: string;
  disabled?: boolean;
}

/** With no `onClick` it submits its form. */
export function Button({ children, onClick, shortcut, icon, label, kind = "", disabled }: ButtonProps) {
  return (
    <button
      type={onClick ? "button" : "submit"}
      class={`button ${kind}`}
      aria-label={label}
      aria-keyshortcuts={shortcut || undefined}
      disabled={disabled}
      onClick={onClick}
    >
      {icon && <Icon name={icon} />}
      <span>{children}</span>
      {shortcut && <kbd aria-hidden="true">{shortcut}</kbd>}
    </button>
  );
}

interface PanelProps {
  name: string;
  title: string;
  aside?: ComponentChildren;
  error?: Problem;
  children: ComponentChildren;
}

export function Panel({ name, title, aside, error, children }: PanelProps) {
  return (
    <section class={`panel ${name}`} aria-label={title}>
      <header>
        <h2>{title}</h2>
        {aside}
      </header>
      {error ? (
        <p class="hint">
          <Visible text={`${error.message} ${error.hint}`} />
        </p>
      ) : (
        children
      )}
    </section>
  );
}

/** An agent's number on the pad, in its accent. */
export function Badge({ agent }: { agent: AgentInfo | undefined }) {
  return (
    <span class="badge" style={agent?.accent ? { background: `var(--accent-${agent.accent})` } : {}}>
      {agent?.slot == null ? "+" : agent.slot + 1}
    </span>
  );
}

interface WordsProps {
  prompt: string;
  send: string;
  kind: string;
  disabled: boolean;
  onSend: (words: string) => unknown;
  onCancel: () => void;
}

/** A line to type and send. */
export function Words({ prompt, send, kind, disabled, onSend, onCancel }: WordsProps) {
  const input = useRef<HTMLInputElement>(null);
  useLayoutEffect(() => input.current?.focus(), []);
  const submit = (event: Event) => {
    event.preventDefault();
    onSend(input.current?.value.trim() ?? "");
  };
  return (
    <form class="words" onSubmit={submit} onKeyDown={(event) => event.key === "Escape" && onCancel()}>
      <input ref={input} aria-label={prompt} placeholder={prompt} maxLength={10_000} enterkeyhint="send" />
      <Button onClick={onCancel}>Cancel</Button>
      <Button kind={kind} disabled={disabled}>
        {send}
      </Button>
    </form>
  );
}

export function Dialog({
  title,
  onClose,
  children,
}: {
  title: string;
  onClose: () => void;
  children: ComponentChildren;
}) {
  const dialog = useRef<HTMLDialogElement>(null);
  useEffect(() => dialog.current?.showModal(), []);
  return (
    <dialog ref={dialog} aria-label={title} onClose={onClose}>
      <h2 tabIndex={-1} autofocus>
        <Visible text={title} />
      </h2>
      {children}
      <footer>
        <Button onClick={() => dialog.current?.close()}>Close</Button>
      </footer>
    </dialog>
  );
}
