// The desktop in miniature. A tap goes to a window, and a drag tiles it.
import { useRef, useState } from "preact/hooks";
import type { Display, Rect, Window } from "../api";
import { around, within } from "../frames";
import { plain, Visible } from "../text";
import { AppMark, Key, Line } from "./parts";
import { appOf, deck, front, hue, obstacle, perform, windows } from "./state";
import { frameOf, ZONES } from "./tiling";

const SLACK = 10;

interface Drag {
  wid: number;
  from: [number, number];
  by?: [number, number];
  zone?: { placement: string; display: Display };
}

/** A display is nine zones: corners are quarters, edges are halves, and the middle is all of it. */
function zoneAt(displays: Display[], x: number, y: number): Drag["zone"] {
  const display = displays.find(({ frame: it }) => x >= it.x && x < it.x + it.w && y >= it.y && y < it.y + it.h);
  if (!display) return;
  const third = (at: number, length: number) => Math.floor((3 * at) / length);
  const { frame } = display;
  return { display, placement: ZONES[3 * third(y - frame.y, frame.h) + third(x - frame.x, frame.w)]! };
}

function Screens({ displays }: { displays: Display[] }) {
  const [drag, setDrag] = useState<Drag>();
  const [map, held, dragged] = [useRef<HTMLDivElement>(null), useRef<Drag>(undefined), useRef(false)];
  const whole: Rect = around(displays.map((display) => display.frame));
  const shown = windows.value.filter((window) => window.isOnScreen);

  const grab = (event: PointerEvent, { wid }: Window) => {
    dragged.current = false;
    if (obstacle("layout.placeFrontmost")) return;
    (event.currentTarget as HTMLElement).setPointerCapture(event.pointerId);
    held.current = { wid, from: [event.clientX, event.clientY] };
  };
  const follow = ({ clientX, clientY }: PointerEvent) => {
    const box = map.current?.getBoundingClientRect();
    if (!held.current || !box) return;
    const by: Drag["by"] = [clientX - held.current.from[0], clientY - held.current.from[1]];
    if (!dragged.current && Math.hypot(...by) < SLACK) return;
    const [x, y] = [(clientX - box.x) / box.width, (clientY - box.y) / box.height];
    dragged.current = true;
    setDrag(
      (held.current = { ...held.current, by, zone: zoneAt(displays, whole.x + x * whole.w, whole.y + y * whole.h) }),
    );
  };
  const letGo = () => setDrag((held.current = undefined));
  const drop = async () => {
    const { wid, zone } = held.current ?? {};
    held.current = undefined;
    if (zone)
      await perform("layout.placeFrontmost", { wid, placement: zone.placement, display: zone.display.displayIndex });
    if (!held.current) letGo();
  };

  return (
    <div class="screens" ref={map} style={{ "--ratio": whole.w / whole.h }}>
      {displays.map((display) => (
        <div class="screen" style={within(whole, display.frame)} />
      ))}
      {/* In an order that raising does not change, since an element that moves in the page loses its transition. */}
      {shown
        .toSorted((a, b) => a.wid - b.wid)
        .map((window) => {
          const by = drag?.wid === window.wid ? drag.by : undefined;
          const zIndex = shown.length + (by ? 2 : -shown.indexOf(window));
          return (
            <button
              key={window.wid}
              type="button"
              class={by ? "pane lifted" : "pane"}
              aria-label={plain(`${appOf(window)}: ${window.title}`)}
              aria-current={window === front.value}
              style={{
                ...within(whole, window.frame, 4),
                ...hue(window.app),
                zIndex,
                translate: by ? `${by[0]}px ${by[1]}px` : "0 0",
              }}
              onPointerDown={(event) => grab(event, window)}
              onPointerMove={follow}
              onPointerUp={drop}
              onPointerCancel={letGo}
              onClick={(event) =>
                !(dragged.current && event.detail) && perform("switch.focusItem", { itemID: window.wid })
              }
            >
              <span class="inside">
                <AppMark window={window} />
                <span class="names">
                  <Line kind="app" text={appOf(window)} />
                  <Line kind="title" text={window.title} />
                </span>
              </span>
            </button>
          );
        })}
      {drag?.zone && (
        <div
          class="ghost"
          style={{ ...within(whole, frameOf(drag.zone.placement, drag.zone.display), 4), zIndex: shown.length + 1 }}
        />
      )}
      {!shown.length && <p class="empty">No windows on this space</p>}
    </div>
  );
}

export function Stage() {
  const { desktop, missing, error } = deck.value;
  const why = error ? `${error.message} ${error.hint}` : missing?.spaces;
  return (
    <section class="stage" aria-label="Desktop">
      {desktop?.displays.length ? (
        <Screens displays={desktop.displays} />
      ) : (
        <p class="empty">{why && <Visible text={why} />}</p>
      )}
    </section>
  );
}

/** Every window, also those on other spaces, in an order that a tap does not change. */
export function Dock() {
  return (
    <nav class="dock" aria-label="Windows">
      {windows.value
        .toSorted((a, b) => a.wid - b.wid)
        .map((window) => (
          <Key
            key={window.wid}
            action="switch.focusItem"
            payload={{ itemID: window.wid }}
            kind={window.isOnScreen ? "docked" : "docked away"}
            current={window === front.value}
            style={hue(window.app)}
          >
            <AppMark window={window} />
            <span>
              <Line kind="app" text={appOf(window)} />
              <Line kind="about" text={window.title} />
            </span>
          </Key>
        ))}
    </nav>
  );
}
