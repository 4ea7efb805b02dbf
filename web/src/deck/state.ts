// What the deck holds, and how it acts.
import { computed, signal } from "@preact/signals";
import type { Window } from "../api";
import { call, link } from "../link";
import { tell } from "../toast";
import { views } from "../views";

const ACCENTS = ["sky", "orange", "teal", "violet", "rose", "lime", "cyan", "magenta"];

export const deck = views.deck;
export const windows = computed(() => deck.value.switcher ?? []);
export const front = computed(() => windows.value.find((each) => each.wid === deck.value.desktop?.frontmost));
/** What the latest action did. */
export const outcome = signal("");

const actions = computed(
  () => new Map(views.manifest.value.pages?.flatMap((page) => page.actions.map((it) => [it.id, it]))),
);

/** Why this device may not perform an action. */
export const obstacle = (id: string) => actions.value.get(id)?.obstacle;

/** True if all of it was done. Otherwise the person has been told why not. */
export async function perform(id: string, payload: Record<string, unknown> = {}): Promise<boolean> {
  if (link.peek() !== "live") return false;
  const result = await call("deck.perform", { actionID: id, payload, snapshot: false });
  if (result) outcome.value = result.summary;
  if (result?.detail) tell(result.detail);
  return !!result?.ok;
}

const hues = new Map<string, string>();

/** A name's colour, which it keeps. The first eight names differ. */
export function hue(name: string, chosen?: string | null) {
  if (!chosen && !hues.has(name)) {
    const start = [...name].reduce((sum, each) => (sum * 31 + each.charCodeAt(0)) % 9973, 0);
    const inTurn = ACCENTS.map((_, step) => ACCENTS[(start + step) % ACCENTS.length]!);
    const taken = new Set(hues.values());
    hues.set(name, inTurn.find((each) => !taken.has(each)) ?? inTurn[0]!);
  }
  return { "--hue": `var(--accent-${chosen ?? hues.get(name)})` };
}

export const initial = (name: string) => (name.match(/[\p{L}\p{N}]/u)?.[0] ?? "?").toUpperCase();
/** `org.gnome.Nautilus` is Nautilus. */
export const appOf = (window: Window) => window.app.split(".").at(-1) || "Window";
