import { computed, signal } from "@preact/signals";
import { Card } from "./card";
import { Icon, Panel } from "./parts";
import { counted } from "./text";
import { agents, agentsById, queue, views } from "./views";

const MOST_DRAWN = 25;

const drawn = computed(() => queue.value.slice(0, MOST_DRAWN));
const chosen = signal("");
/** The card that the keyboard acts on: the one last moved to or, once that has gone, the oldest. */
export const current = computed(() => drawn.value.find((request) => request.id === chosen.value) ?? drawn.value[0]);
const place = computed(() => drawn.value.findIndex((request) => request === current.value));

const choose = (id: string) => void (chosen.value = id);

export function goTo(id: string | undefined): void {
  const card = id && document.querySelector(`[data-request="${CSS.escape(id)}"]`);
  if (!card) return;
  choose(id);
  card.scrollIntoView({ block: "nearest", inline: "center" });
}

export const step = (by: number) => goTo(drawn.value[place.value + by]?.id);

/** On a phone the cards lie side by side, and swiping moves among them. */
function followSwipe({ currentTarget: deck }: { currentTarget: HTMLElement }): void {
  const travel = deck.scrollWidth - deck.clientWidth;
  if (travel > 0) choose(drawn.value[Math.round((deck.scrollLeft / travel) * (drawn.value.length - 1))]?.id ?? "");
}

function Nothing() {
  const working = agents.value.filter((agent) => agent.state === "running").length;
  const unread = agents.value.filter((agent) => agent.unread).length;
  if (!agents.value.length) {
    return (
      <div class="nothing">
        <h3>No agents yet</h3>
        <p>Start one in a terminal. Whatever it asks for appears here, oldest first.</p>
        <pre class="code">{"lattices claude\nlattices codex"}</pre>
        <p>Or try it now with a request of your own:</p>
        <pre class="code">lattices agents ask demo "Ship it?"</pre>
      </div>
    );
  }
  return (
    <div class="nothing">
      <Icon name="approve" />
      <h3>Nothing needs an answer</h3>
      <p>
        {counted(working, "agent")} working{unread > 0 && `, ${counted(unread, "result")} unread`}.
      </p>
    </div>
  );
}

export function Queue() {
  const waiting = queue.value.length;
  const aside = waiting > 0 && (
    <>
      <span class="count">{waiting}</span>
      <span class="aside on-desktop">
        {waiting > MOST_DRAWN ? `The oldest ${MOST_DRAWN} are shown` : "Oldest first"}
      </span>
      <span class="aside on-phone">{waiting > 1 && `${place.value + 1} of ${waiting} · swipe`}</span>
    </>
  );
  return (
    <Panel name="queue" title="Needs you" aside={aside} error={views.agents.value.error}>
      {waiting ? (
        <div class="deck" onScroll={followSwipe}>
          {drawn.value.map((request) => (
            <Card
              key={request.id}
              request={request}
              agent={agentsById.value.get(request.agent)}
              current={request === current.value}
              onTouch={choose}
            />
          ))}
        </div>
      ) : (
        views.agents.value.agents && <Nothing />
      )}
    </Panel>
  );
}
