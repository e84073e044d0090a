// A project's tree of files beside a tabbed editor.

import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { Icon } from "../common/Icon";
import { Blank } from "../common/Panel";
import { useWords } from "../language/context";
import type { Editable } from "./editable";
import { FileActions } from "./FileActions";
import { FileTree } from "./FileTree";
import { FileView, nameOf } from "./FileView";
import type { Tabs } from "./tabs";
import "./project.css";

interface Props {
  editable: Editable;
  tabs: Tabs;
  locked: boolean;
  marked?: ReadonlySet<string>;
  run?(): void;
}

const FIRST_TO_OPEN = [/^readme(\.\w+)?$/i, /^index\.html$/, /^(main|app)\.\w+$/, /^[^./][^/]*$/];

export function Workbench({ editable, tabs, locked, marked = new Set(), run }: Props) {
  const t = useWords();
  const listing = editable.listing.value;
  const [folder, setFolder] = useState<string | null>(null);
  const strip = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    if (!listing || tabs.open.peek()) return;
    const [first] = FIRST_TO_OPEN.flatMap((name) => [...listing.keys()].filter((path) => name.test(path)));
    if (first) tabs.show(first);
  }, [Boolean(listing)]);
  // A file that is gone keeps its place, and so comes back with an undo.
  const open = (tabs.open.value ?? []).filter((path) => listing?.has(path));
  const active = open.find((path) => path === tabs.active.value) ?? open.at(-1) ?? null;
  useLayoutEffect(() => {
    setFolder(null);
    const tab = strip.current?.querySelector<HTMLElement>(".cx-active");
    if (tab) strip.current?.scrollTo({ left: tab.offsetLeft + tab.offsetWidth - strip.current.clientWidth });
  }, [active]);
  if (!listing) return <Blank icon="file" title={t("opening_project")} />;
  const choose = (path: string) => {
    setFolder(path.endsWith("/") ? path : null);
    if (!path.endsWith("/")) tabs.show(path);
  };
  const shared = (path: string) => open.some((other) => other !== path && nameOf(other) === nameOf(path));
  return (
    <div class="cx-workbench">
      <div class="cx-files">
        {!locked && <FileActions editable={editable} listing={listing} chosen={folder ?? active} onOpen={choose} />}
        <FileTree listing={listing} chosen={folder ?? active} marked={marked} onChoose={choose} />
      </div>
      <div class="cx-open-files">
        <div class="cx-file-tabs" dir="ltr" translate={false} ref={strip}>
          {open.map((path) => (
            <span key={path} class={path === active ? "cx-active" : undefined}>
              <button type="button" aria-pressed={path === active} title={path} onClick={() => tabs.show(path)}>
                {shared(path) ? path : nameOf(path)}
              </button>
              <button type="button" aria-label={t("close_file", { file: path })} onClick={() => tabs.close(path)}>
                <Icon name="close" />
              </button>
            </span>
          ))}
        </div>
        {open.map((path) => (
          <div key={path} class="cx-open-file" hidden={path !== active}>
            <FileView editable={editable} path={path} version={listing.get(path) ?? ""} locked={locked} run={run} />
          </div>
        ))}
        {!active && <Blank icon="file" title={t("choose_file")} />}
      </div>
    </div>
  );
}
