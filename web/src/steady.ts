// A button answers the request that it was drawn for. That is not enough when one request slides into another's
// place just before the finger lands, so buttons that have just moved or changed their meaning are off for a moment.
import { computed, effect, signal } from "@preact/signals";
import { link } from "./link";
import { holder, queue, views } from "./views";

const SETTLE_MS = 500;

class Steadiness {
  private readonly moving = signal(false);
  private timer: number | undefined;
  /** Whether a press would mean what the person saw. */
  readonly ready = computed(() => link.value === "live" && !this.moving.value);

  /** `places` lists what is where. It may grow at its end without moving anything. */
  constructor(places: () => string[]) {
    let before: string[] = [];
    effect(() => {
      const now = places();
      if (before.some((each, index) => each !== now[index])) this.disturb();
      before = now;
    });
  }

  private disturb(): void {
    this.moving.value = true;
    clearTimeout(this.timer);
    this.timer = setTimeout(() => (this.moving.value = false), SETTLE_MS);
  }
}

/** The bar that names the desktop's holder pushes the rest of the page aside. */
const besideHolder = (places: string[]) => (places.length ? [String(!holder.value), ...places] : []);

export const cards = new Steadiness(() => besideHolder(queue.value.map((request) => request.id)));
export const pad = new Steadiness(() => {
  const { agent, request } = views.frame.value;
  return besideHolder([agent, request].filter((each) => each != null));
});
