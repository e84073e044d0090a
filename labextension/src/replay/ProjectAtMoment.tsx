// A project as it was at one moment of a replay: its files, its latest change and its app.

import { useMemo, useState } from "preact/hooks";
import type { ChangePart } from "../common/protocol";
import { ChangedFiles } from "../project/ChangedFiles";
import { FileTree } from "../project/FileTree";
import { pictureOf } from "../project/FileView";
import type { ProjectFiles } from "../project/projectFiles";
import { useContent } from "../project/useContent";
import { StoredApp } from "./StoredApp";

/** As the kernel's `ProjectMoment`. */
export interface ProjectMoment {
  number: number;
  files: Record<string, string>;
  change: ChangePart | null;
  caption: string;
  static_app: boolean;
}

export function ProjectAtMoment({ moment, files }: { moment: ProjectMoment; files: ProjectFiles }) {
  const [picked, pick] = useState<string | null>(null);
  const listing = useMemo(() => new Map(Object.entries(moment.files)), [moment.files]);
  const marked = new Set(moment.change?.files.map(({ path }) => path));
  const chosen = [picked ?? "", ...marked, ...listing.keys()].find((path) => listing.has(path)) ?? null;
  return (
    <div class="oz-frame oz-moment">
      <div class="cx">
        <div class="oz-moment-panes">
          <section aria-label="Files">
            <h3>Files{chosen && `: ${chosen}`}</h3>
            <div class="cx-workbench">
              <div class="cx-files">
                <FileTree
                  listing={listing}
                  chosen={chosen}
                  marked={marked}
                  onChoose={(path) => listing.has(path) && pick(path)}
                />
              </div>
              {chosen && <Content files={files} path={chosen} version={listing.get(chosen) as string} />}
            </div>
          </section>
          <section aria-label="Change">
            <h3>{moment.caption}</h3>
            <div class="oz-moment-change">
              {moment.change && <ChangedFiles files={files} change={moment.change} open />}
            </div>
          </section>
          {moment.static_app && (
            <section aria-label="App">
              <h3>The app as the participant had it</h3>
              <StoredApp key={moment.number} files={files} listing={moment.files} />
            </section>
          )}
        </div>
      </div>
    </div>
  );
}

function Content({ files, path, version }: { files: ProjectFiles; path: string; version: string }) {
  const content = useContent(files, version);
  if (!content || content instanceof Error)
    return <p class="cx-aside cx-file-note">{content?.message ?? "Loading…"}</p>;
  const picture = pictureOf(path, content);
  return typeof content.text === "string" ? (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: It scrolls.
    <pre class="oz-moment-text" translate={false} dir="ltr" tabIndex={0}>
      {content.text}
    </pre>
  ) : (
    <div class="cx-file-binary">{picture ? <img src={picture} alt={path} /> : "This is not a text file."}</div>
  );
}
