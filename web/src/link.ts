// The connection to the daemon: pairing, the feed and calls.
import { batch, signal } from "@preact/signals";
import type { Calls, Hello } from "./api";
import { tell } from "./toast";
import { apply, forget, type Change, type Problem } from "./views";

/** The deck is paired apart from the agents' page, and its paths start with its own. */
export const isDeck = location.pathname === "/deck";
const BASE = isDeck ? "/deck" : "";
const TOKEN = isDeck ? "lattices.deck.1" : "lattices.token.1";
const RETRY_MS = [100, 250, 500, 1000, 2000];
const CALL_MS = 15_000;
/** These wait for the agent to begin a turn. */
const SLOW_MS: Partial<Record<keyof Calls, number>> = { "agents.reply": 60_000, "agents.retry": 60_000 };
const UNREACHABLE: Problem = {
  code: "unreachable",
  message: "The computer did not answer.",
  hint: "Check whether it went through before trying again.",
};

export const link = signal<"connecting" | "live" | "lost" | "unpaired">("connecting");
export const hello = signal<Hello | null>(null);
/** Why the last code was refused. */
export const refusal = signal<Problem | null>(null);
/** The agent whose card is open, or the request that its card was left for. */
export const reviewing = signal<{ agent?: string; request?: string }>({});

let feed: AbortController | undefined;
let retry: number | undefined;
let failures = 0;

function post(path: string, body: object, signal: AbortSignal): Promise<Response> {
  const headers = { Authorization: `Bearer ${localStorage.getItem(TOKEN) ?? ""}`, "Content-Type": "application/json" };
  return fetch(BASE + path, { method: "POST", headers, body: JSON.stringify(body), signal });
}

async function exchange<Reply>(
  path: string,
  body: object,
  ms = CALL_MS,
): Promise<Partial<Reply> & { error?: Problem }> {
  try {
    return await (await post(path, body, AbortSignal.timeout(ms))).json();
  } catch {
    return { error: UNREACHABLE } as Partial<Reply> & { error: Problem };
  }
}

/** Run a verb, and leave a failure to the caller. */
export function ask<Method extends keyof Calls>(method: Method, params: Calls[Method]["params"], ms?: number) {
  return exchange<{ result: Calls[Method]["result"] }>("/call", { method, params }, ms);
}

/** Run a verb. If it fails, the person is told why and the result is undefined. */
export async function call<Method extends keyof Calls>(method: Method, params: Calls[Method]["params"]) {
  const { result, error } = await ask(method, params, SLOW_MS[method]);
  if (error?.code === "request_not_found") tell("That request had already ended. Nothing was answered.");
  else if (error) tell(`${error.message} ${error.hint}`);
  if (error === UNREACHABLE) connect();
  return result;
}

export async function pair(code: string): Promise<void> {
  const { token, error } = await exchange<{ token: string }>("/pair", { code, name: deviceName() });
  refusal.value = error ?? null;
  if (!token) return;
  localStorage.setItem(TOKEN, token);
  connect();
}

export async function unpair(): Promise<void> {
  await exchange("/leave", {});
  connect();
}

function deviceName(): string {
  const first = (names: string[]) => names.find((name) => navigator.userAgent.includes(name));
  const browser = first(["Firefox", "Edg", "Chrome", "Safari"])?.replace("Edg", "Edge") ?? "Browser";
  const system = first(["iPhone", "iPad", "Android", "Windows", "Mac", "Linux"]);
  return system ? `${browser} on ${system}` : browser;
}

/** Open the feed, in place of any that is open, and keep it open. A link's `code` is spent only if it is needed. */
async function connect(code?: string | null): Promise<void> {
  disconnect();
  const { signal } = (feed = new AbortController());
  try {
    const response = await post("/feed", {}, signal);
    if (response.status === 401) {
      if (code) await pair(code);
      if (!signal.aborted) shutOut();
      return;
    }
    if (response.ok && response.body) await follow(response.body);
  } catch {
    // However it ended, the cure is to try again.
  }
  if (signal.aborted) return;
  link.value = "lost";
  retry = setTimeout(() => connect(code), RETRY_MS[Math.min(failures++, RETRY_MS.length - 1)]);
}

function disconnect(): void {
  clearTimeout(retry);
  feed?.abort();
  if (link.peek() === "live") link.value = "connecting";
}

function shutOut(): void {
  batch(() => {
    link.value = "unpaired";
    forget();
  });
}

async function follow(body: NonNullable<Response["body"]>): Promise<void> {
  const reader = body.pipeThrough(new TextDecoderStream()).getReader();
  const seen = new Set<string>();
  let unread = "";
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    unread += chunk.value;
    if (!chunk.value.includes("\n")) continue;
    const messages = unread.split("\n\n");
    unread = messages.pop() ?? "";
    batch(() => messages.forEach((message) => receive(JSON.parse(message.slice("data: ".length)), seen)));
  }
}

function receive(message: Change | { hello: Hello }, seen: Set<string>): void {
  if ("hello" in message) {
    if (hello.peek() && hello.peek()?.build !== message.hello.build) location.reload();
    hello.value = message.hello;
    return;
  }
  apply(message, !seen.has(message.view));
  seen.add(message.view);
  if (message.view === (isDeck ? "deck" : "agents")) {
    link.value = "live";
    failures = 0;
  }
}

function followLink(): void {
  const given = new URLSearchParams(location.hash.slice(1));
  const [code, agent] = [given.get("code"), given.get("agent")];
  if (agent) reviewing.value = { agent };
  history.replaceState(null, "", location.pathname);
  connect(code);
}

export function start(): void {
  // A browser allows six connections to one address, so hidden tabs give theirs up to the one in use.
  const tabs = new BroadcastChannel("tabs");
  tabs.onmessage = () => document.hidden && disconnect();
  tabs.postMessage("in use");
  // A phone that slept or changed network may hold a connection that is dead and does not know it.
  const wake = () => {
    if (document.hidden || link.peek() === "unpaired") return;
    tabs.postMessage("in use");
    connect();
  };
  document.addEventListener("visibilitychange", wake);
  addEventListener("online", wake);
  addEventListener("hashchange", followLink);
  followLink();
}
