import { useState } from "preact/hooks";
import type { MappedDesktop } from "./api";
import { call, link } from "./link";
import { DesktopMap } from "./map";
import { Button, Icon, Panel } from "./parts";
import { counted, plain, Visible } from "./text";
import { tell } from "./toast";
import { holder, leases, views } from "./views";

/** Who holds the person's own desktop. It shows on every tab. */
export function Holder() {
  const lease = holder.value;
  if (!lease) return null;
  const takesInput = lease.mode === "attention";
  return (
    <div class={`lease row ${takesInput ? "attention" : ""}`} role="status">
      <Icon name="desk" />
      <p class="grow">
        <b class="line">
          <Visible text={`${lease.agent} ${takesInput ? "has your keyboard and pointer" : "is using your desktop"}`} />
        </b>
        <span class="line">
          <Visible text={[lease.task, lease.caption].filter(Boolean).join(" · ")} />
        </span>
      </p>
      <Button
        kind="danger"
        icon="stop"
        label={`Stop ${plain(lease.agent)}`}
        shortcut="x"
        disabled={link.value !== "live"}
        onClick={() => call("computer.revoke", { leaseId: lease.id })}
      >
        Stop
      </Button>
    </div>
  );
}

function about(desktop: MappedDesktop): string {
  const windows = views.workspace.value.windows?.filter((each) => each.desktop === desktop.name).length ?? 0;
  const held = leases.value.find((lease) => (lease.desktop ?? "") === desktop.name);
  const who = held ? `held by ${held.agent}` : desktop.agent && `opened by ${desktop.agent}`;
  return [counted(windows, "window"), who].filter(Boolean).join(" · ");
}

function close({ name }: MappedDesktop): void {
  if (confirm(`Close ${name}? Its apps end, and unsaved work in them is lost.`)) call("desktop.close", { name });
}

/** This also reaches an agent that works call by call, without a lease. */
async function stopAll(): Promise<void> {
  const ended = (await call("computer.revoke", {}))?.ended;
  if (ended) tell(ended.length ? `Stopped ${counted(ended.length, "agent")}.` : "No agent is using a desktop.");
}

export function Desktops() {
  const { desktops = [], error } = views.workspace.value;
  const [chosen, setChosen] = useState("");
  const shown = desktops.find((each) => each.name === chosen) ?? desktops[0];
  return (
    <Panel
      name="desktops"
      title="Desktops"
      aside={
        <Button kind="quiet aside" icon="stop" shortcut="X" onClick={stopAll}>
          Stop all input
        </Button>
      }
      error={error}
    >
      {shown && <DesktopMap key={shown.name} desktop={shown} />}
      <ul>
        {desktops.map((desktop) => {
          const lease = leases.value.find((each) => each.desktop === desktop.name);
          return (
            <li key={desktop.name} class="row" aria-current={desktop === shown}>
              <button type="button" class="grow" onClick={() => setChosen(desktop.name)}>
                <b class="line">
                  {desktop.name || "Your desktop"} {desktop.name && <span class="tag">hidden</span>}
                </b>
                <span class="line muted">
                  <Visible text={about(desktop)} />
                </span>
              </button>
              {lease ? (
                <Button
                  kind="reject"
                  label={`Stop ${plain(lease.agent)}`}
                  onClick={() => call("computer.revoke", { leaseId: lease.id })}
                >
                  Stop
                </Button>
              ) : (
                desktop.name && (
                  <Button kind="quiet" label={`Close ${desktop.name}`} onClick={() => close(desktop)}>
                    Close
                  </Button>
                )
              )}
            </li>
          );
        })}
      </ul>
      {!desktops.some((each) => each.name) && (
        <p class="hint">
          {!shown && "No screen was found. "}
          <code>lattices desktop open</code> gives agents a hidden desktop to work on.
        </p>
      )}
    </Panel>
  );
}
