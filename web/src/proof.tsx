// An agent's latest screenshots and recordings. They come through calls, since an <img> cannot carry the token.
import { useEffect, useState } from "preact/hooks";
import type { Artifact } from "./api";
import { ask } from "./link";
import { Button } from "./parts";
import { Ago, Visible } from "./text";

const LARGEST_MB = 200;

export const decoded = (base64: string) => Uint8Array.from(atob(base64), (each) => each.charCodeAt(0));

async function fetched(agent: string, { id, mimeType }: Artifact, wanted: () => boolean): Promise<Blob> {
  const pieces = [];
  for (let offset: number | null = 0; offset !== null && wanted();) {
    const { result, error }: Awaited<ReturnType<typeof ask<"agents.proof">>> = await ask("agents.proof", {
      agent,
      id,
      offset,
    });
    if (!result) throw new Error(error?.message);
    pieces.push(decoded(result.data));
    offset = result.next;
  }
  return new Blob(pieces, { type: mimeType });
}

function Piece({ agent, file }: { agent: string; file: Artifact }) {
  const [isFilm, megabytes] = [file.kind === "recording", Math.ceil(file.bytes / 1e6)];
  const [wanted, setWanted] = useState(!isFilm);
  const [large, setLarge] = useState(false);
  const [{ url, problem }, setLoaded] = useState<{ url?: string; problem?: string }>({});
  useEffect(() => {
    let shown = wanted;
    if (wanted) {
      fetched(agent, file, () => shown).then(
        (blob) => shown && setLoaded({ url: URL.createObjectURL(blob) }),
        (error: Error) => setLoaded({ problem: error.message }),
      );
    }
    return () => void (shown = false);
  }, [wanted, file.createdAt]);
  useEffect(() => () => url && URL.revokeObjectURL(url), [url]);
  return (
    <li class={large || (isFilm && url) ? "large" : ""}>
      {url && isFilm && <video src={url} controls autoplay muted playsInline />}
      {url && !isFilm && (
        <button type="button" aria-pressed={large} onClick={() => setLarge(!large)}>
          <img src={url} alt="Screenshot" />
        </button>
      )}
      {!url && (
        <div class="blank hint">
          {wanted ? (
            <Visible text={problem ?? "Loading…"} />
          ) : (
            <Button disabled={megabytes > LARGEST_MB} onClick={() => setWanted(true)}>
              Play, {megabytes} MB
            </Button>
          )}
        </div>
      )}
      <Ago time={file.createdAt} />
    </li>
  );
}

export function Proof({ agent, files }: { agent: string; files: Artifact[] }) {
  if (!files.length) return null;
  return (
    <section aria-label="Proof">
      <h3>Proof</h3>
      <ul class="proof">
        {files.map((file) => (
          <Piece key={file.id} agent={agent} file={file} />
        ))}
      </ul>
    </section>
  );
}
