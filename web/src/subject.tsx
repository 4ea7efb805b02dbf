// What a request asks, whole.
import { useMemo } from "preact/hooks";
import type { AgentRequest } from "./api";
import { counted, hasUnseen, Lines, Visible } from "./text";

/** File headers are only those before the first hunk: later, `--- x` is the removal of a line that reads `-- x`. */
function diffKinds(diff: string): (line: string, index: number) => string {
  const headers = /^(?:diff .*\n|index .*\n)*--- .*\n\+\+\+ .*\n(?=@@)/.exec(diff)?.[0].split("\n").length ?? 1;
  return (line, index) => {
    if (index < headers - 1 || line.startsWith("@@") || line.startsWith("*** ")) return "hunk";
    return line[0] === "+" ? "added" : line[0] === "-" ? "removed" : "same";
  };
}

function Diff({ diff, name }: { diff: string; name: string }) {
  const kindOf = diffKinds(diff);
  const kinds = diff.split("\n").map(kindOf);
  const count = (kind: string) => kinds.filter((each) => each === kind).length;
  return (
    <figure class="diff">
      <figcaption>
        <span class="code">
          <Visible text={name} />
        </span>
        <span class="green">+{count("added")}</span>
        <span class="red">−{count("removed")}</span>
      </figcaption>
      <div class="code">
        <Lines text={diff} kindOf={kindOf} />
      </div>
    </figure>
  );
}

function Command({ command }: { command: string }) {
  const lines = command.trimEnd().split("\n").length;
  return (
    <figure>
      {lines > 1 && <figcaption>{counted(lines, "line")}</figcaption>}
      <pre class="code command">
        <Visible text={command} />
      </pre>
    </figure>
  );
}

function Prose({ text, kind }: { text: string | null | undefined; kind: string }) {
  return text ? (
    <p class={`prose ${kind}`}>
      <Visible text={text} />
    </p>
  ) : null;
}

/** A request never changes, so it is drawn once. */
export const Subject = ({ request }: { request: AgentRequest }) =>
  useMemo(() => <Whole request={request} />, [request.id]);

function Whole({ request }: { request: AgentRequest }) {
  const { summary, description, command, path, diff, plan, details, questions } = request;
  const namesDiff = diff && summary.includes(path ?? "");
  const saidBelow = summary === command || questions?.map((each) => each.question).join(" ") === summary || namesDiff;
  return (
    <div class="subject">
      <Prose kind="lead" text={saidBelow ? null : summary} />
      <Prose kind={saidBelow ? "lead" : "muted"} text={description} />
      {hasUnseen((command ?? summary) + (path ?? "")) && (
        <p class="warning">This holds invisible or text-reordering characters. They are spelt out.</p>
      )}
      {command && <Command command={command} />}
      {diff && <Diff diff={diff} name={namesDiff ? summary : (path ?? "")} />}
      {plan && (
        <div class="prose plan">
          <Lines text={plan} kindOf={(line) => (/^#+ /.test(line) ? "heading" : "")} />
        </div>
      )}
      {details && (
        <figure>
          <pre class="code">
            <Visible text={details} />
          </pre>
        </figure>
      )}
    </div>
  );
}
