// The tree of a project's files.

import { useMemo, useState } from "preact/hooks";
import { Icon } from "../common/Icon";
import { useWords } from "../language/context";
import { nameOf } from "./FileView";
import type { Listing } from "./projectFiles";

interface Props {
  listing: Listing;
  /** A file's path, or a folder's with a slash at its end. */
  chosen: string | null;
  /** The files to mark as changed. */
  marked: ReadonlySet<string>;
  onChoose(path: string): void;
}

const ALL_OPEN_UP_TO = 30;
const byName = new Intl.Collator("en", { numeric: true }).compare;

/** Returns what each folder holds, folders first. The top one's path is "". */
function childrenOf(paths: Iterable<string>): Map<string, string[]> {
  const children = new Map<string, Set<string>>();
  for (const path of paths) {
    let parent = "";
    for (const [name] of path.matchAll(/[^/]+\/?/g)) {
      children.set(parent, (children.get(parent) ?? new Set<string>()).add(parent + name));
      parent += name;
    }
  }
  const order = (a: string, b: string) => Number(b.endsWith("/")) - Number(a.endsWith("/")) || byName(a, b);
  return new Map([...children].map(([folder, inside]) => [folder, [...inside].sort(order)]));
}

export function FileTree({ listing, chosen, marked, onChoose }: Props) {
  const t = useWords();
  const paths = useMemo(() => [...listing.keys()].join("\n"), [listing]);
  const children = useMemo(() => childrenOf(listing.keys()), [paths]);
  const [toggled, setToggled] = useState<ReadonlyMap<string, boolean>>(new Map());
  const holdsMark = (folder: string) =>
    [chosen ?? "", ...marked].some((path) => path !== folder && path.startsWith(folder));
  const isOpen = (folder: string) => toggled.get(folder) ?? (listing.size <= ALL_OPEN_UP_TO || holdsMark(folder));
  const toggle = (folder: string, open: boolean) => setToggled(new Map(toggled).set(folder, open));
  const rowsIn = (folder: string): string[] =>
    (children.get(folder) ?? []).flatMap((path) => [path, ...(children.has(path) && isOpen(path) ? rowsIn(path) : [])]);
  const rows = rowsIn("");
  const entry = chosen && rows.includes(chosen) ? chosen : rows[0];

  const onKey = ({ key, target, currentTarget: tree }: KeyboardEvent & { currentTarget: HTMLElement }): boolean => {
    const at = [...tree.children].indexOf(target as Element);
    const path = rows[at] ?? "";
    const sideways = key === "ArrowRight" || key === "ArrowLeft";
    if (sideways && children.has(path) && isOpen(path) !== (key === "ArrowRight")) toggle(path, key === "ArrowRight");
    else {
      const parent = rows.indexOf(path.replace(/[^/]+\/?$/, ""));
      const to = {
        ArrowDown: at + 1,
        ArrowUp: at - 1,
        ArrowRight: at + 1,
        ArrowLeft: parent,
        Home: 0,
        End: rows.length - 1,
      }[key];
      if (to === undefined) return false;
      (tree.children[to] as HTMLElement | undefined)?.focus();
    }
    return true;
  };
  if (!rows.length) return <p class="cx-aside cx-file-note">{t("no_files")}</p>;
  return (
    <div
      class="cx-tree"
      role="tree"
      aria-label={t("files")}
      dir="ltr"
      translate={false}
      onKeyDown={(event) => onKey(event) && event.preventDefault()}
    >
      {rows.map((path) => {
        const [folder, depth] = [children.has(path), path.replace(/\/$/, "").split("/").length];
        return (
          <button
            key={path}
            type="button"
            role="treeitem"
            aria-level={depth}
            aria-selected={path === chosen}
            aria-expanded={folder ? isOpen(path) : undefined}
            tabIndex={path === entry ? 0 : -1}
            title={marked.has(path) ? t("file_changed", { file: path }) : path}
            class={marked.has(path) ? "cx-changed" : undefined}
            style={{ "--depth": depth }}
            onClick={() => {
              if (folder) toggle(path, !isOpen(path));
              onChoose(path);
            }}
          >
            <Icon name={folder ? "chevron" : "file"} />
            <span>{nameOf(path.replace(/\/$/, ""))}</span>
          </button>
        );
      })}
    </div>
  );
}
