// Agents' text, shown so that nothing in it can hide, move or pass for something else.
import { signal } from "@preact/signals";
import type { ComponentChild, ComponentChildren } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";

// Controls, direction marks, zero-width characters and odd spaces; but not the selector that colours an emoji.
const UNSEEN = /(?:(?![\t\n ]|(?<=\p{Extended_Pictographic})\ufe0f)[\p{Cc}\p{Cf}\p{Cs}\p{Z}\p{DI}\u2800])+/gu;
const MOST_MARKS = 2000;

const spelt = (run: string) =>
  [...run].map((each) => `⟨U+${each.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0")}⟩`).join("");

export const hasUnseen = (text: string) => text.search(UNSEEN) >= 0;
export const plain = (text: string) => text.replace(UNSEEN, spelt);

export function Visible({ text }: { text: string }) {
  const parts: ComponentChild[] = [];
  let done = 0;
  for (const { 0: run, index } of text.matchAll(UNSEEN)) {
    if (parts.length >= 2 * MOST_MARKS) break;
    parts.push(text.slice(done, index), <mark>{spelt(run)}</mark>);
    done = index + run.length;
  }
  return (
    <>
      {parts}
      {plain(text.slice(done))}
    </>
  );
}

/** Text whose lines are styled by kind. Neighbours of one kind share an element, which keeps a huge diff quick. */
export function Lines({ text, kindOf }: { text: string; kindOf: (line: string, index: number) => string }) {
  const runs: { kind: string; text: string }[] = [];
  text.split(/(?<=\n)/).forEach((line, index) => {
    const [kind, last] = [kindOf(line, index), runs.at(-1)];
    if (last?.kind === kind) last.text += line;
    else runs.push({ kind, text: line });
  });
  return runs.map((run) => (
    <div class={run.kind}>
      <Visible text={run.text} />
    </div>
  ));
}

/** Scrolls, and says so for as long as some of its content is still below. */
export function Scroller({ children, kind = "" }: { children: ComponentChildren; kind?: string }) {
  const [more, setMore] = useState(false);
  const box = useRef<HTMLDivElement>(null);
  const measure = () => {
    const { scrollHeight = 0, scrollTop = 0, clientHeight = 0 } = box.current ?? {};
    setMore(scrollHeight - scrollTop - clientHeight > 16);
  };
  useEffect(() => {
    const observer = new ResizeObserver(measure);
    if (box.current) for (const each of [box.current, ...box.current.children]) observer.observe(each);
    return () => observer.disconnect();
  }, []);
  return (
    <div class={`scroller ${kind}`}>
      <div class="scrolled" ref={box} onScroll={measure}>
        <div>{children}</div>
      </div>
      {more && (
        <button type="button" class="more" onClick={() => box.current?.scrollBy(0, box.current.clientHeight * 0.8)}>
          More below ↓
        </button>
      )}
    </div>
  );
}

export const counted = (count: number, noun: string) => `${count} ${noun}${count === 1 ? "" : "s"}`;

const now = signal(Date.now());
setInterval(() => (now.value = Date.now()), 15_000);

/** How long ago, given seconds since 1970 or an ISO time. */
export function Ago({ time }: { time: number | string }) {
  const then = new Date(typeof time === "number" ? time * 1000 : time);
  const minutes = Math.floor((now.value - then.getTime()) / 60_000);
  const [hours, days] = [Math.floor(minutes / 60), Math.floor(minutes / 1440)];
  return (
    <time dateTime={then.toISOString()} title={then.toLocaleString()}>
      {days > 0 ? `${days} d` : hours > 0 ? `${hours} h` : minutes > 0 ? `${minutes} min` : "now"}
    </time>
  );
}
