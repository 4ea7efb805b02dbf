// The live map of a desktop's windows.
import { useState } from "preact/hooks";
import type { MappedDesktop, Rect } from "./api";
import { call } from "./link";
import { plain, Visible } from "./text";
import { views } from "./views";

function around(frames: Rect[]): Rect {
  const [x, y] = [Math.min(...frames.map((each) => each.x)), Math.min(...frames.map((each) => each.y))];
  const w = Math.max(...frames.map((each) => each.x + each.w)) - x;
  return { x, y, w, h: Math.max(...frames.map((each) => each.y + each.h)) - y };
}

/** `inset` leaves a gap between windows that touch. */
function within(whole: Rect, { x, y, w, h }: Rect, inset = 0) {
  const share = (length: number, of: number) => `${(100 * length) / of}%`;
  return {
    left: share(x - whole.x, whole.w),
    top: share(y - whole.y, whole.h),
    width: `calc(${share(w, whole.w)} - ${2 * inset}px)`,
    height: `calc(${share(h, whole.h)} - ${2 * inset}px)`,
    margin: `${inset}px`,
  };
}

export function DesktopMap({ desktop }: { desktop: MappedDesktop }) {
  const [peeked, setPeeked] = useState<number>();
  const space = desktop.spaces.find((each) => each.id === peeked && !each.isCurrent);
  const whole = around(desktop.displays.map((display) => display.frame));
  const all = (views.workspace.value.windows ?? []).filter((each) => each.desktop === desktop.name);
  const shown = all.filter(({ window }) =>
    space ? window.spaceIds.includes(space.id) && window.state !== "minimized" : window.isOnScreen,
  );
  return (
    <>
      <div class="map" style={{ aspectRatio: `${whole.w} / ${whole.h}` }}>
        {desktop.displays.map((display) => (
          <div class="display" style={within(whole, display.frame)} />
        ))}
        {shown.map(({ window, active }, depth) => (
          <button
            key={window.wid}
            type="button"
            class="window"
            aria-current={active}
            title={plain(window.title)}
            style={{ ...within(whole, window.frame, 2), zIndex: shown.length - depth }}
            onClick={() => call("windows.focus", { wid: window.wid, desktop: desktop.name || undefined })}
          >
            <b class="line">
              <Visible text={window.app} />
            </b>
            <span class="line">
              <Visible text={window.title} />
            </span>
          </button>
        ))}
        {!shown.length && <p class="muted">No windows</p>}
      </div>
      {desktop.spaces.length > 1 && (
        <div class="spaces" role="group" aria-label="Spaces">
          {desktop.spaces.map((each) => (
            <button
              type="button"
              class={`line ${all.some(({ window }) => window.spaceIds.includes(each.id)) ? "" : "muted"}`}
              aria-pressed={space ? each === space : each.isCurrent}
              onClick={() => setPeeked(each.isCurrent ? undefined : each.id)}
            >
              <Visible text={each.name} />
            </button>
          ))}
        </div>
      )}
    </>
  );
}
