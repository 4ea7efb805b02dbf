import { effect } from "@preact/signals";
import { render } from "preact";
import { useEffect, useState } from "preact/hooks";
import { Agents } from "./agents";
import { Desktops, Holder } from "./desktops";
import { Devices } from "./devices";
import { Gate } from "./gate";
import { History } from "./history";
import { Keys, onKey } from "./keys";
import { link, reviewing, start } from "./link";
import { Pad } from "./pad";
import { Button, Icon } from "./parts";
import { goTo, Queue } from "./queue";
import { Review } from "./review";
import { Runs } from "./runs";
import { Toast } from "./toast";
import { agents, agentsById, queue } from "./views";

const TABS = { queue: "Queue", agents: "Agents", pad: "Pad", desk: "Desk" };
type Tab = keyof typeof TABS;

function Status() {
  const [word, hue] =
    link.value === "live"
      ? ["Live", "green"]
      : link.value === "lost"
        ? ["Reconnecting…", "red"]
        : ["Connecting…", "muted"];
  return (
    <span class={`state link ${hue}`} role="status">
      {word}
      {link.value === "lost" && (
        <span class="muted on-desktop"> If the daemon was stopped, any lattices command starts it.</span>
      )}
    </span>
  );
}

function Bar() {
  const [open, setOpen] = useState<"devices" | "keys">();
  const close = () => setOpen(undefined);
  return (
    <header class="bar">
      <img src="icon.svg" alt="" width={26} height={26} />
      <h1>Lattices</h1>
      <Status />
      <Button kind="quiet" icon="phone" shortcut="d" onClick={() => setOpen("devices")}>
        Devices
      </Button>
      <Button kind="quiet on-desktop" shortcut="?" onClick={() => setOpen("keys")}>
        Keys
      </Button>
      {open === "devices" && <Devices onClose={close} />}
      {open === "keys" && <Keys onClose={close} />}
    </header>
  );
}

function Tabs({ tab, onChoose }: { tab: Tab; onChoose: (tab: Tab) => void }) {
  const counts: Partial<Record<Tab, number>> = {
    queue: queue.value.length,
    agents: agents.value.filter((agent) => agent.unread).length,
  };
  return (
    <nav class="tabs on-phone">
      {(Object.keys(TABS) as Tab[]).map((each) => (
        <button type="button" aria-current={each === tab} onClick={() => onChoose(each)}>
          <Icon name={each} />
          {TABS[each]}
          {!!counts[each] && <span class={each === "queue" ? "count" : "count calm"}>{counts[each]}</span>}
        </button>
      ))}
    </nav>
  );
}

function Page() {
  const [tab, setTab] = useState<Tab>("queue");
  const { agent, request } = reviewing.value;
  useEffect(() => {
    if (agent || request) setTab(agent ? "agents" : "queue");
    if (request) requestAnimationFrame(() => goTo(request));
  }, [agent, request]);
  if (link.value === "unpaired") return <Gate />;
  return (
    <div class="page" data-tab={tab} data-link={link.value}>
      <Bar />
      <Holder />
      <main>
        <div class="column centre">
          <Queue />
        </div>
        <div class="sides">
          <div class="column left">
            <Agents />
            <Pad />
          </div>
          <div class="column right">
            <Desktops />
            <Runs />
            <History />
          </div>
        </div>
      </main>
      <Tabs tab={tab} onChoose={setTab} />
      <Review />
      {!agentsById.value.has(agent ?? "") && <Toast />}
    </div>
  );
}

// Agents' computer and browser verbs know this page by the end of its title, and refuse it.
effect(() => {
  const waiting = link.value === "lost" ? 0 : queue.value.length;
  document.title = waiting ? `(${waiting}) Lattices Pad` : "Lattices Pad";
  const [icon, file] = [document.querySelector("link[rel=icon]"), waiting ? "icon-waiting.svg" : "icon.svg"];
  if (icon?.getAttribute("href") !== file) icon?.setAttribute("href", file);
});
addEventListener("keydown", onKey);
render(<Page />, document.body);
start();
