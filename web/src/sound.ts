// Earcons and the Show's soundtrack. The daemon decides what sounds and makes the samples; this plays them.
import { effect, signal } from "@preact/signals";
import type { Calls } from "./api";
import { call, link } from "./link";
import { views } from "./views";

const CHOICE = "lattices.sound.1";

export const soundOn = signal(localStorage.getItem(CHOICE) === "on");

let context: AudioContext | undefined;
const earcons = new Map<string, AudioBuffer>();
/** The serial of the last earcon that was played or passed over. Those from before the page opened never play. */
let heard: number | undefined;
let music: { title: string; atMs: number; source?: AudioBufferSourceNode } | undefined;

/** A browser lets a page make sound only after the person has touched it. */
function wake(): void {
  if (soundOn.peek()) (context ??= new AudioContext()).resume();
}

export function toggleSound(): void {
  localStorage.setItem(CHOICE, soundOn.peek() ? "off" : "on");
  soundOn.value = !soundOn.peek();
  wake();
}

async function load(params: Calls["pad.clip"]["params"]): Promise<AudioBuffer | undefined> {
  const clip = await call("pad.clip", params);
  if (!clip) return;
  const samples = new Int16Array(Uint8Array.from(atob(clip.samples), (each) => each.charCodeAt(0)).buffer);
  const buffer = new AudioBuffer({ length: samples.length, sampleRate: clip.rate });
  buffer.copyToChannel(
    Float32Array.from(samples, (each) => each / 32768),
    0,
  );
  return buffer;
}

/** While the browser holds sound back, nothing is queued up to burst out later. */
function play(buffer: AudioBuffer | undefined, from = 0): AudioBufferSourceNode | undefined {
  if (!buffer || !soundOn.peek() || context?.state !== "running") return;
  const source = new AudioBufferSourceNode(context, { buffer });
  source.connect(context.destination);
  source.start(0, from);
  return source;
}

effect(() => {
  const { grid, sounds = [] } = views.frame.value;
  if (link.value !== "live" || !grid) return;
  const fresh = sounds.filter((each) => heard !== undefined && each.serial > heard);
  heard = sounds.at(-1)?.serial ?? heard ?? 0;
  if (!soundOn.peek()) return;
  fresh.forEach(async ({ name, slot }) => {
    const buffer = earcons.get(name + slot) ?? (await load({ name, slot: slot ?? undefined }));
    if (buffer) earcons.set(name + slot, buffer);
    play(buffer);
  });
});

effect(() => {
  const { playing } = views.frame.value;
  const wanted = soundOn.value && link.value === "live" && playing?.music ? playing : undefined;
  const atMs = wanted?.atMs ?? 0;
  if (music && (music.title !== wanted?.title || atMs < music.atMs)) {
    music.source?.stop();
    music = undefined;
  }
  if (music) music.atMs = atMs;
  else if (wanted) {
    const [mine, began] = [
      (music = { title: wanted.title, atMs }) as NonNullable<typeof music>,
      performance.now() - atMs,
    ];
    load({ name: "soundtrack" }).then((buffer) => {
      if (music === mine) mine.source = play(buffer, (performance.now() - began) / 1000);
    });
  }
});

addEventListener("pointerdown", wake);
addEventListener("keydown", wake);
wake();
