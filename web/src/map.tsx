// The live map of a desktop's windows.
import { useState } from "preact/hooks";
import type { MappedDesktop } from "./api";
import { around, within } from "./frames";
import { call } from "./link";
import { plain, Visible } from "./text";
import { views } from "./views";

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
