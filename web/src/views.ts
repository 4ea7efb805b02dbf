// The daemon's state as this page holds it: one signal for each view of the feed.
import { computed, signal, type Signal } from "@preact/signals";
import type { AgentRequest, Views } from "./api";

export interface Problem {
  code: string;
  message: string;
  hint: string;
}

export interface Change {
  view: keyof Views;
  set?: Record<string, unknown>;
  /** A list, as new items and [from, to] runs of the old ones. */
  edit?: Record<string, (object | [number, number])[]>;
}

/** Empty until the feed has spoken, and only `error` if the view's verb failed. */
type Held<View> = Partial<View> & { error?: Problem };

export const views: { [Name in keyof Views]: Signal<Held<Views[Name]>> } = {
  agents: signal({}),
  frame: signal({}),
  history: signal({}),
  leases: signal({}),
  workspace: signal({}),
  runs: signal({}),
  status: signal({}),
  devices: signal({}),
  manifest: signal({}),
  deck: signal({}),
  sessions: signal({}),
};

/** Items that did not change keep their identity, so they are not drawn again. */
export function apply(change: Change, whole: boolean): void {
  const view: Signal<Record<string, unknown>> = views[change.view];
  const old = whole ? {} : view.peek();
  const next = { ...old, ...change.set };
  for (const [field, parts] of Object.entries(change.edit ?? {})) {
    next[field] = parts.flatMap((part) => (Array.isArray(part) ? (old[field] as object[]).slice(...part) : [part]));
  }
  view.value = next;
}

export function forget(): void {
  for (const view of Object.values(views)) view.value = {};
}

export const agents = computed(() => views.agents.value.agents ?? []);
export const agentsById = computed(() => new Map(agents.value.map((agent) => [agent.id, agent])));
export const selected = computed(() => agents.value.find((agent) => agent.selected));
export const leases = computed(() => views.leases.value.leases ?? []);
/** The lease on the person's own desktop. */
export const holder = computed(() => leases.value.find((lease) => !lease.desktop));

/** Oldest first. */
export const queue = computed((): AgentRequest[] => {
  const requests = new Map(agents.value.flatMap((agent) => agent.requests).map((each) => [each.id, each]));
  return (views.agents.value.queue ?? []).flatMap((id) => requests.get(id) ?? []);
});
