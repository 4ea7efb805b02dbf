// Keys that place the front window.
import type { Display, Rect } from "../api";
import { within } from "../frames";
import { Glyph, Key, Section } from "./parts";
import { appOf, deck, front, hue } from "./state";

/** Each as x, y, width and height, in twelfths of a work area. */
const PLACES: Record<string, [number, number, number, number]> = {
  "top-left": [0, 0, 6, 6],
  top: [0, 0, 12, 6],
  "top-right": [6, 0, 6, 6],
  left: [0, 0, 6, 12],
  maximize: [0, 0, 12, 12],
  right: [6, 0, 6, 12],
  "bottom-left": [0, 6, 6, 6],
  bottom: [0, 6, 12, 6],
  "bottom-right": [6, 6, 6, 6],
  "left-third": [0, 0, 4, 12],
  "center-third": [4, 0, 4, 12],
  "right-third": [8, 0, 4, 12],
};
export const ZONES = Object.keys(PLACES).slice(0, 9);
const UNIT = { x: 0, y: 0, w: 1, h: 1 };

function part(placement: string, area: Rect): Rect {
  const [x, y, w, h] = PLACES[placement]!.map((each) => each / 12) as [number, number, number, number];
  return { x: area.x + x * area.w, y: area.y + y * area.h, w: w * area.w, h: h * area.h };
}

export const frameOf = (placement: string, display: Display) => part(placement, display.visibleFrame);

/** Terminals stop a few pixels short, at a whole character. */
function isNear(one: Rect, other: Rect): boolean {
  return (["x", "y", "w", "h"] as const).every((side) => Math.abs(one[side] - other[side]) < 24);
}

export function Tiling() {
  const window = front.value;
  const display = window && deck.value.desktop?.displays[window.display];
  // Each key names the window that the panel shows, so a change of focus on the way moves no other.
  const common = { disabled: !window, style: window && hue(window.app) };
  return (
    <Section name="tiling" title="Tile" needs="layout.placeFrontmost" aside={window && appOf(window)}>
      <div class="places">
        {Object.keys(PLACES).map((placement) => (
          <Key
            action="layout.placeFrontmost"
            payload={{ placement, wid: window?.wid }}
            kind="place"
            label={placement.replace("-", " ")}
            current={!!display && isNear(window.frame, frameOf(placement, display))}
            {...common}
          >
            <span class="outline">
              <i style={within(UNIT, part(placement, UNIT), 2)} />
            </span>
          </Key>
        ))}
        <Key
          action="layout.resizeFrontmost"
          payload={{ direction: "shrink", wid: window?.wid }}
          kind="tool"
          {...common}
        >
          <Glyph name="shrink" />
          Smaller
        </Key>
        <Key action="layout.optimize" kind="tool" {...common}>
          <Glyph name="tidy" />
          Tidy
        </Key>
        <Key action="layout.resizeFrontmost" payload={{ direction: "grow", wid: window?.wid }} kind="tool" {...common}>
          <Glyph name="grow" />
          Larger
        </Key>
      </div>
    </Section>
  );
}
