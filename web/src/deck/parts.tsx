// The pieces that the deck's panels are made of.
import type { ComponentChildren, CSSProperties } from "preact";
import type { Window } from "../api";
import { Visible } from "../text";
import { tell } from "../toast";
import { appOf, hue, initial, obstacle, perform } from "./state";

const PATHS = {
  undo: "M7 4L3 8l4 4M3 8h9.5a4.25 4.25 0 0 1 0 8.5H8",
  mic: "M10 2.5a2.5 2.5 0 0 1 2.5 2.5v4.5a2.5 2.5 0 0 1-5 0V5A2.5 2.5 0 0 1 10 2.5zM4.5 9.5a5.5 5.5 0 0 0 11 0M10 15v2.5",
  stop: "M6 6h8v8H6z",
  lock: "M5 9h10v7.5H5zM7 9V6.5a3 3 0 0 1 6 0V9",
  tidy: "M3 3.5h6v13H3zM12 3.5h5v5h-5zM12 11.5h5v5h-5z",
  grow: "M12 3.5h4.5V8M8 16.5H3.5V12M16.5 3.5l-5 5M3.5 16.5l5-5",
  shrink: "M16 8.5h-4.5V4M4 11.5h4.5V16M11.5 8.5l5-5M8.5 11.5l-5 5",
  play: "M7 4.5l8 5.5-8 5.5z",
  send: "M10 16V4.5M5 9l5-5 5 5",
};

export function Glyph({ name }: { name: keyof typeof PATHS }) {
  return (
    <svg class={`icon is-${name}`} viewBox="0 0 20 20" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}

export function Line({ text, kind = "" }: { text: string; kind?: string }) {
  return (
    <span class={`line ${kind}`}>
      <Visible text={text} />
    </span>
  );
}

export function AppMark({ window }: { window: Window }) {
  return (
    <span class="mark" style={hue(window.app)} aria-hidden="true">
      {initial(appOf(window))}
    </span>
  );
}

interface KeyProps {
  action: string;
  payload?: Record<string, unknown>;
  kind: string;
  label?: string;
  current?: boolean;
  disabled?: boolean;
  style?: CSSProperties;
  children: ComponentChildren;
}

/** Performs an action. One that the grant leaves out stays in its place, and says when tapped how to open it. */
export function Key({ action, payload, kind, label, current, disabled, style, children }: KeyProps) {
  const why = obstacle(action);
  return (
    <button
      type="button"
      class={`key ${kind} ${why ? "closed" : ""}`}
      aria-label={label}
      aria-current={current}
      disabled={disabled}
      style={style}
      onClick={() => (why ? tell(why) : perform(action, payload))}
    >
      {children}
    </button>
  );
}

interface SectionProps {
  name: string;
  title: string;
  /** The action without which it is only to look at. */
  needs?: string;
  aside?: string;
  /** Why it has nothing to show. */
  missing?: string;
  children: ComponentChildren;
}

export function Section({ name, title, needs, aside, missing, children }: SectionProps) {
  return (
    <section class={`section ${name}`} aria-label={title}>
      <header>
        <h2>{title}</h2>
        {needs && obstacle(needs) && <Glyph name="lock" />}
        {aside && <Line kind="aside" text={aside} />}
      </header>
      {missing ? (
        <p class="empty">
          <Visible text={missing} />
        </p>
      ) : (
        children
      )}
    </section>
  );
}
