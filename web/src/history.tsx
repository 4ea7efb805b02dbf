import type { Decision } from "./api";
import { Icon, Panel, type IconName } from "./parts";
import { Ago, Visible } from "./text";
import { views } from "./views";

const OUTCOMES: Record<Decision["outcome"], { word: string; hue: string; icon: IconName }> = {
  approved: { word: "Approved", hue: "green", icon: "approve" },
  rejected: { word: "Rejected", hue: "red", icon: "reject" },
  terminal: { word: "Handed to its terminal", hue: "muted", icon: "terminal" },
  withdrawn: { word: "Withdrawn", hue: "muted", icon: "dash" },
};

function Past({ decision }: { decision: Decision }) {
  const { word, hue, icon } = OUTCOMES[decision.outcome];
  const said = decision.reason ?? decision.answers?.join("; ");
  return (
    <li>
      <details>
        <summary class="row">
          <span class={hue} role="img" aria-label={word}>
            <Icon name={icon} />
          </span>
          <b class="line">
            <Visible text={decision.label} />
          </b>
          <span class="line grow code">
            <Visible text={decision.summary.slice(0, 300)} />
          </span>
          <Ago time={decision.timestamp} />
        </summary>
        <pre class="code">
          <Visible text={decision.summary} />
        </pre>
        <p class="prose muted">
          <Visible text={word + (decision.by ? ` from ${decision.by}` : "") + (said ? `: ${said}` : "")} />
        </p>
      </details>
    </li>
  );
}

export function History() {
  const { decisions, error } = views.history.value;
  if (!error && !decisions?.length) return null;
  return (
    <Panel name="history" title="Earlier" error={error}>
      <ul class="ruled">
        {decisions?.map((decision) => (
          <Past key={decision.request} decision={decision} />
        ))}
      </ul>
    </Panel>
  );
}
