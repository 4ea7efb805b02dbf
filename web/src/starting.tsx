// The form that starts an agent.
import { useEffect, useState } from "preact/hooks";
import type { AgentInfo } from "./api";
import { ask } from "./link";
import { Button, Dialog } from "./parts";
import { plain, Visible } from "./text";
import { tell } from "./toast";
import { agents } from "./views";

/** A worktree's set-up command may install a great deal. */
const STARTING_MS = 15 * 60_000;
const LAST_PROJECT = "lattices.project.1";

/** It outlasts the dialog, so that a slip of the thumb loses no task. */
const draft = { prompt: "", project: localStorage.getItem(LAST_PROJECT) ?? "", worktree: "", harness: "", host: "" };
const field = (name: keyof typeof draft) => ({
  value: draft[name],
  onInput: (event: { currentTarget: { value: string } }) => (draft[name] = event.currentTarget.value),
});
const sourceOf = ({ metadata = {} }: AgentInfo) => (metadata.host ? "" : (metadata.source ?? metadata.project ?? ""));
const MOST_OFFERED = 6;
const VERBATIM = { autocapitalize: "off", autocomplete: "off", spellcheck: false } as const;

export function Starting({ onClose }: { onClose: () => void }) {
  const [projects, setProjects] = useState<string[]>([]);
  const [hosts, setHosts] = useState<string[]>([]);
  const [{ busy, problem }, setState] = useState<{ busy?: boolean; problem?: string }>({});
  useEffect(() => {
    ask("projects.list", {}).then(({ result }) => {
      const known = [...agents.value.map(sourceOf), ...(result?.projects ?? []).map((each) => each.path)];
      const folders = [...new Set(known.filter((each) => each && !each.includes(".worktrees/")))];
      draft.project ||= folders[0] ?? "";
      setProjects(folders);
    });
    ask("hosts.list", {}).then(({ result }) =>
      setHosts(result?.hosts.filter((each) => each.reachable && each.name !== "local").map((each) => each.name) ?? []),
    );
  }, []);
  const start = async (event: Event) => {
    event.preventDefault();
    setState({ busy: true });
    const given = Object.fromEntries(Object.entries(draft).flatMap(([k, v]) => (v.trim() ? [[k, v.trim()]] : [])));
    const { result, error } = await ask("agents.start", given, STARTING_MS);
    if (!result) return setState({ problem: `${error?.message} ${error?.hint}` });
    localStorage.setItem(LAST_PROJECT, draft.project);
    draft.prompt = draft.worktree = "";
    tell(result.note ?? `Started ${result.label}.`);
    onClose();
  };
  return (
    <Dialog title="New agent" onClose={onClose}>
      <form class="starting" onSubmit={start}>
        <label class="wide">
          Task
          <textarea required rows={4} maxLength={15_000} placeholder="What should it do?" {...field("prompt")} />
        </label>
        <label class="wide">
          Project
          <input
            required
            list="projects"
            pattern="[~\/].*"
            placeholder="~/src/shop"
            {...VERBATIM}
            {...field("project")}
          />
          <datalist id="projects">
            {projects.map((each) => (
              <option value={each} />
            ))}
          </datalist>
        </label>
        {projects.length > 1 && (
          <p class="chips wide">
            {projects.slice(0, MOST_OFFERED).map((each) => (
              <button type="button" class="chip" onClick={() => ((draft.project = each), setState({ busy }))}>
                {plain(each.split("/").at(-1) ?? "")}
              </button>
            ))}
          </p>
        )}
        <label>
          Branch
          <input placeholder="For a worktree" {...VERBATIM} {...field("worktree")} />
        </label>
        <label>
          Agent
          <select {...field("harness")}>
            <option value="">The usual</option>
            <option value="claude">Claude Code</option>
            <option value="codex">Codex</option>
          </select>
        </label>
        {hosts.length > 0 && (
          <label class="wide">
            Machine
            <select {...field("host")}>
              <option value="">This one</option>
              {hosts.map((name) => (
                <option value={name}>{plain(name)}</option>
              ))}
            </select>
          </label>
        )}
        {problem && (
          <p class="wide prose red" role="alert">
            <Visible text={problem} />
          </p>
        )}
        <Button kind="primary wide" disabled={busy}>
          {busy ? "Starting…" : "Start"}
        </Button>
      </form>
    </Dialog>
  );
}
