// The files of a change, each with its diff.

import { structuredPatch } from "diff";
import type { ComponentChildren } from "preact";
import { useMemo, useState } from "preact/hooks";
import { Icon } from "../common/Icon";
import type { ChangePart, FileChange } from "../common/protocol";
import { useWords } from "../language/context";
import { IN_ENGLISH, type Words } from "../language/words";
import { pictureOf } from "./FileView";
import type { ProjectFiles } from "./projectFiles";
import { useContent } from "./useContent";
import "../common/diff.css";
import "./project.css";

interface Props {
  files: ProjectFiles;
  change: ChangePart;
  /** Whether the diffs of a small change start open. */
  open: boolean;
  /** What goes beside a file's name, and under its diff. */
  beside?(file: FileChange): ComponentChildren;
  below?(file: FileChange): ComponentChildren;
}

const OPEN_UP_TO = 4;
const LISTED_AT_FIRST = 30;
const MOST_LINES = 2000;

/** Each sign stays on the left of its number, also in text that runs from the right. */
function lineCounts(added: number, removed: number, t: Words): string {
  const counts = `+${added} −${removed}`;
  return t.language()?.right_to_left ? `\u2066${counts}\u2069` : counts;
}

/** Returns a change's size in words, such as "3 files +12 −4". */
export function sizeOf({ files }: ChangePart, t = IN_ENGLISH): string {
  const sum = (key: "added" | "removed") => files.reduce((total, file) => total + (file[key] ?? 0), 0);
  return `${t("file_count", { count: files.length })} · ${lineCounts(sum("added"), sum("removed"), t)}`;
}

export function ChangedFiles({ change, open, ...rest }: Props) {
  const t = useWords();
  const [all, setAll] = useState(false);
  const hidden = all ? 0 : Math.max(change.files.length - LISTED_AT_FIRST, 0);
  return (
    <ul class="cx-changed-files">
      {change.files.slice(0, change.files.length - hidden).map((file) => (
        <ChangedFile
          key={file.path}
          {...rest}
          change={change}
          file={file}
          open={open && change.files.length <= OPEN_UP_TO}
        />
      ))}
      {hidden > 0 && (
        <li>
          <button type="button" class="cx-file-toggle" onClick={() => setAll(true)}>
            {t("more_files", { count: hidden })}
          </button>
        </li>
      )}
    </ul>
  );
}

function ChangedFile({ files, change, file, open, beside, below }: Props & { file: FileChange }) {
  const t = useWords();
  const [chosen, choose] = useState<boolean | null>(null);
  const from = file.old === null ? change.files.find((other) => !other.new && other.old === file.new) : undefined;
  const to = file.new === null ? change.files.find((other) => !other.old && other.new === file.old) : undefined;
  const shown = chosen ?? (open && !from && file.new !== null);
  const what = from
    ? t("file_moved_from", { file: from.path })
    : to
      ? t("file_moved")
      : file.old === null
        ? t("file_new")
        : file.new === null && t("file_deleted");
  return (
    <li aria-label={file.path}>
      <div class="cx-changed-file">
        <button type="button" class="cx-file-toggle" aria-expanded={shown} onClick={() => choose(!shown)}>
          <Icon name="chevron" />
          <bdi translate={false}>{file.path}</bdi>
          <small>
            {[what, !from && !to && file.added !== null && lineCounts(file.added, file.removed ?? 0, t)]
              .filter(Boolean)
              .join(" · ")}
          </small>
        </button>
        {beside?.(file)}
      </div>
      {shown && <FileDiff files={files} file={file} />}
      {below?.(file)}
    </li>
  );
}

function FileDiff({ files, file }: { files: ProjectFiles; file: FileChange }) {
  const t = useWords();
  const [before, after] = [useContent(files, file.old), useContent(files, file.new)];
  if (before instanceof Error || after instanceof Error) return <p class="cx-aside cx-file-note">{t("file_gone")}</p>;
  if (before === undefined || after === undefined) return <p class="cx-aside cx-file-note">{t("loading")}</p>;
  if (file.added !== null) return <Hunks path={file.path} before={before?.text ?? ""} after={after?.text ?? ""} />;
  const pictures = (
    [
      [t("before"), before],
      [t("after"), after],
    ] as const
  ).flatMap(([when, content]) => {
    const picture = content && pictureOf(file.path, content);
    return picture ? <img key={when} src={picture} alt={when} title={when} /> : [];
  });
  return <p class="cx-aside cx-file-note">{pictures.length ? pictures : t("file_not_text")}</p>;
}

/** Returns the lines of a diff, each with its sign. "@" marks a gap. */
function linesOf(before: string, after: string, t: Words): string[] {
  const signed = (sign: string, text: string) =>
    (text ? text.replace(/\n$/, "").split("\n") : []).map((line) => sign + line);
  const patch = structuredPatch("", "", before, after, "", "", { context: 3, maxEditLength: 2000 });
  const lines = patch?.hunks.flatMap((hunk) => [
    ...(hunk.newStart > 1 ? [`@${t("line", { number: String(hunk.newStart) })}`] : []),
    ...hunk.lines,
  ]);
  return (lines ?? [...signed("-", before), ...signed("+", after)]).filter((line) => !line.startsWith("\\"));
}

function Hunks({ path, before, after }: { path: string; before: string; after: string }) {
  const t = useWords();
  const [lines, [all, setAll]] = [useMemo(() => linesOf(before, after, t), [before, after]), useState(false)];
  if (!lines.length) return <p class="cx-aside cx-file-note">{t("file_empty")}</p>;
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard has to reach it.
    <pre translate={false} class="cx-diff" dir="ltr" tabIndex={0} title={t("changes_to", { file: path })}>
      {(all ? lines : lines.slice(0, MOST_LINES)).map((line, at) => {
        const Line = line[0] === "+" ? "ins" : line[0] === "-" ? "del" : line[0] === "@" ? "small" : "span";
        return <Line key={at}>{`${line.slice(1).replace(/\r$/, "")}\n`}</Line>;
      })}
      {!all && lines.length > MOST_LINES && (
        <button type="button" class="cx-file-toggle" onClick={() => setAll(true)}>
          {t("more_lines", { count: lines.length - MOST_LINES })}
        </button>
      )}
    </pre>
  );
}
