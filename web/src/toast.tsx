import { signal } from "@preact/signals";
import { Visible } from "./text";

const SHOWN_MS = 6000;
const words = signal("");
let timer: number | undefined;

export function tell(text: string): void {
  words.value = text;
  clearTimeout(timer);
  timer = setTimeout(() => (words.value = ""), SHOWN_MS);
}

export function Toast() {
  return (
    <div class="toast" role="alert">
      {words.value && <Visible text={words.value} />}
    </div>
  );
}
