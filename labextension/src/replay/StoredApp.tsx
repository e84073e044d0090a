// A static app as it was at one moment of a replay.

import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import { Blank } from "../common/Panel";
import { AppWindow } from "../preview/AppWindow";
import { AppFrame } from "../preview/appFrame";
import type { StoredPage } from "../preview/contract";
import type { ProjectFiles } from "../project/projectFiles";

/** The script that builds a page in the frame, put here by the build. */
declare const STORED_APP: string;

const POLICY =
  "default-src data: blob: 'unsafe-inline' 'unsafe-eval'; frame-src 'none'; form-action 'none'; object-src 'none'";

function pageOf(stored: StoredPage): string {
  const data = JSON.stringify(stored).replaceAll("<", "\\u003c");
  const head = `<!doctype html><meta http-equiv="Content-Security-Policy" content="${POLICY}">`;
  return `${head}<script type="application/json">${data}</script><script>${STORED_APP}</script>`;
}

export function StoredApp({ files, listing }: { files: ProjectFiles; listing: Record<string, string> }) {
  const frame = useMemo(() => new AppFrame(), []);
  const holder = useRef<HTMLDivElement>(null);
  const [problem, setProblem] = useState<string | null>(null);
  const absent = "index.html" in listing ? problem : "The project had no index.html at this moment.";
  useEffect(() => {
    let wanted = true;
    const reading = Object.entries(listing).map(async ([path, version]) => [path, await files.read(version)]);
    Promise.all(reading).then(
      (contents) => {
        if (!wanted || !holder.current) return;
        const page = (path: string) => ({ srcdoc: pageOf({ path, files: Object.fromEntries(contents) }) });
        setProblem(null);
        frame.show(holder.current, { allowed: "'none'", nested: true, page });
      },
      (error) => wanted && setProblem(error.message),
    );
    return () => {
      wanted = false;
    };
  }, [JSON.stringify(listing)]);
  useEffect(() => () => frame.hide(), []);
  return (
    <AppWindow frame={frame} holder={holder} onReload={() => frame.load()}>
      {absent && (
        <Blank icon="hidden" title="Nothing to show">
          {absent}
        </Blank>
      )}
    </AppWindow>
  );
}
