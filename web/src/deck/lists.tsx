// Layers and sessions.
import { counted } from "../text";
import { views } from "../views";
import { AppMark, Glyph, Key, Line, Section } from "./parts";
import { deck, windows } from "./state";

export function Layers() {
  const { layout, missing } = deck.value;
  return (
    <Section name="layers" title="Layers" needs="layout.activateLayer" missing={missing?.layout}>
      <div class="entries">
        {layout?.map((layer) => (
          <Key
            key={layer.id}
            action="layout.activateLayer"
            payload={{ name: layer.id }}
            kind="entry"
            current={layer.active}
          >
            <span class="grow">
              <Line kind="name" text={layer.label} />
              <Line
                kind="about"
                text={layer.wids.length ? counted(layer.wids.length, "window") : layer.items.join(", ")}
              />
            </span>
            <span class="marks">
              {layer.wids
                .flatMap((wid) => windows.value.find((each) => each.wid === wid) ?? [])
                .slice(0, 3)
                .map((window) => (
                  <AppMark window={window} />
                ))}
            </span>
          </Key>
        ))}
        {layout?.length === 0 && (
          <p class="empty">
            A layer brings a whole desk back with one tap. Keep this one with <code>lattices layers save NAME</code>
          </p>
        )}
      </div>
    </Section>
  );
}

export function Sessions() {
  const { sessions, missing } = views.sessions.value;
  const running = sessions?.filter((each) => each.running).length;
  return (
    <Section
      name="sessions"
      title="Sessions"
      needs="sessions.launch"
      aside={running ? `${running} running` : ""}
      missing={missing?.sessions}
    >
      <div class="entries">
        {sessions?.map(({ name, path, running, panes, wid }) => (
          <Key
            key={path}
            action={wid ? "switch.focusItem" : "sessions.launch"}
            payload={wid ? { itemID: wid } : { path }}
            kind="entry"
          >
            <span class="grow">
              <Line kind="name" text={name} />
              <Line kind="about" text={panes.join(" · ") || path} />
            </span>
            {running ? <span class="lamp" role="img" aria-label="running" /> : <Glyph name="play" />}
          </Key>
        ))}
        {sessions?.length === 0 && (
          <p class="empty">
            Your projects appear here. In one's folder, run <code>lattices start</code>
          </p>
        )}
      </div>
    </Section>
  );
}
