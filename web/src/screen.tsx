// An agent's hidden desktop, live, and the person's hands on it once they have taken it over.
import { useEffect, useRef, useState } from "preact/hooks";
import type { Calls } from "./api";
import { ask, call } from "./link";
import { Button } from "./parts";
import { decoded } from "./proof";
import { Visible } from "./text";

type Act = Omit<Calls["agents.operate"]["params"], "agent">;

/** Between pictures: while they change, while they do not, and after a failure. */
const [BUSY_MS, STILL_MS, FAILED_MS] = [80, 400, 2000];
const KEYS = { Enter: "enter", Tab: "tab", "⌫": "backspace", Esc: "escape" };

/** Each picture is asked for when the last has come, so a slow link sees fewer and never falls behind. */
function usePictures(agent: string, image: { current: HTMLImageElement | null }) {
  const [state, setState] = useState<{ takenOver?: boolean; problem?: string }>({});
  useEffect(() => {
    let open = true;
    const follow = async (since?: number) => {
      while (open) {
        let pause = STILL_MS;
        if (!document.hidden) {
          const maxSide = Math.max(640, Math.round((image.current?.clientWidth ?? 0) * devicePixelRatio));
          const { result, error } = await ask("agents.screen", { agent, since, maxSide: Math.min(maxSide, 1920) });
          if (result?.jpeg && image.current) {
            URL.revokeObjectURL(image.current.src);
            image.current.src = URL.createObjectURL(new Blob([decoded(result.jpeg)], { type: "image/jpeg" }));
          }
          setState((old) => ({ takenOver: result ? result.takenOver : old.takenOver, problem: error?.message }));
          [since, pause] = [result?.stamp, error ? FAILED_MS : result?.jpeg ? BUSY_MS : STILL_MS];
        }
        await new Promise((resolve) => setTimeout(resolve, pause));
      }
    };
    follow();
    return () => void (open = false);
  }, [agent]);
  return state;
}

export function Screen({ agent }: { agent: string }) {
  const image = useRef<HTMLImageElement>(null);
  const field = useRef<HTMLInputElement>(null);
  const last = useRef({ turn: Promise.resolve<unknown>(null), x: 0.5, y: 0.5, took: false }).current;
  const [zoomed, setZoomed] = useState(false);
  const { takenOver, problem } = usePictures(agent, image);
  // One at a time, so that keys cannot overtake the click that chose their field.
  const act = (what: Act) =>
    (last.turn = last.turn.then(() => call("agents.operate", { agent, x: last.x, y: last.y, ...what })));
  const hand = (toMe: boolean) => act({ act: (last.took = toMe) ? "takeOver" : "handBack" });
  useEffect(() => () => void (last.took && hand(false)), []);
  const click = ({ offsetX, offsetY }: MouseEvent) => {
    if (!takenOver || !image.current) return;
    const within = (part: number) => Math.min(1, Math.max(0, part));
    [last.x, last.y] = [within(offsetX / image.current.clientWidth), within(offsetY / image.current.clientHeight)];
    act({ act: "click", x: last.x, y: last.y });
  };
  const type = async (event: Event) => {
    event.preventDefault();
    if (field.current?.value && (await act({ act: "type", text: field.current.value }))) field.current.value = "";
  };
  return (
    <section aria-label="Desktop" class={takenOver ? "screen yours" : "screen"}>
      <h3 class="row">
        <span class="grow">{takenOver ? "Yours; the agent waits" : "Its desktop, live"}</span>
        <Button kind="quiet" onClick={() => setZoomed(!zoomed)}>
          {zoomed ? "Fit" : "Zoom"}
        </Button>
        <Button kind={takenOver ? "primary" : ""} onClick={() => hand(!takenOver)}>
          {takenOver ? "Hand back" : "Take over"}
        </Button>
      </h3>
      <div class={zoomed ? "glass zoomed" : "glass"}>
        <img ref={image} alt="Its desktop" draggable={false} onClick={click} />
      </div>
      {problem && (
        <p class="hint red">
          <Visible text={problem} />
        </p>
      )}
      {takenOver && (
        <>
          <form class="row" onSubmit={type}>
            <input
              ref={field}
              aria-label="Text to type there"
              placeholder="Text to type there"
              maxLength={1000}
              autocapitalize="off"
              autocomplete="off"
              spellcheck={false}
            />
            <Button>Type</Button>
          </form>
          <div class="row strip">
            {Object.entries(KEYS).map(([name, text]) => (
              <Button label={`Press ${text}`} onClick={() => act({ act: "press", text })}>
                {name}
              </Button>
            ))}
            <Button label="Scroll up" onClick={() => act({ act: "scrollUp" })}>
              ↑
            </Button>
            <Button label="Scroll down" onClick={() => act({ act: "scrollDown" })}>
              ↓
            </Button>
          </div>
        </>
      )}
    </section>
  );
}
