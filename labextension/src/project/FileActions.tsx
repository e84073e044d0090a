// The buttons that make, upload, rename and delete files.

import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { Icon, type IconName } from "../common/Icon";
import { LARGEST_FILE } from "../common/protocol";
import { composing } from "../common/TextBox";
import { useWords } from "../language/context";
import { contentOf } from "./contents";
import type { Editable, FileEdit } from "./editable";
import type { Listing } from "./projectFiles";

interface Props {
  editable: Editable;
  listing: Listing;
  /** A file's path, or a folder's with a slash at its end. */
  chosen: string | null;
  onOpen(path: string): void;
}

export function FileActions({ editable, listing, chosen, onOpen }: Props) {
  const t = useWords();
  const [asking, setAsking] = useState<"new" | "rename" | "delete" | null>(null);
  const [field, picker] = [useRef<HTMLInputElement>(null), useRef<HTMLInputElement>(null)];
  const folder = chosen?.slice(0, chosen.lastIndexOf("/") + 1) ?? "";
  const picked = [...listing].filter(([path]) => path === chosen || (chosen?.endsWith("/") && path.startsWith(chosen)));
  useLayoutEffect(() => setAsking(null), [chosen]);
  useLayoutEffect(() => {
    if (!field.current) return;
    field.current.value = asking === "rename" ? (chosen ?? "").replace(/\/$/, "") : folder;
    field.current.focus();
  }, [asking]);
  const deletions = () => picked.map(([path, base]): [string, FileEdit] => [path, { content: null, base }]);
  const isFree = (path: string) => {
    if (listing.has(path)) editable.report(t("file_exists", { file: path }));
    return !listing.has(path);
  };

  async function name(typed: string): Promise<void> {
    setAsking(null);
    const path = typed
      .trim()
      .replaceAll("\\", "/")
      .replace(/^\.?\//, "");
    if (!path || (asking === "rename" && [chosen, chosen?.slice(0, -1)].includes(path))) return;
    const moved = picked.map(([old]) =>
      old === chosen ? path : `${path.replace(/\/$/, "")}/${old.slice(chosen?.length)}`,
    );
    if (!(asking === "new" ? [path] : moved).every(isFree)) return;
    if (asking === "new") editable.edit(new Map([[path, { content: { text: "" }, base: null }]]));
    else {
      const contents = await Promise.all(picked.map(([, version]) => editable.files.read(version)));
      const added = contents.map((content, at): [string, FileEdit] => [moved[at] ?? "", { content, base: null }]);
      editable.edit(new Map([...deletions(), ...added]));
    }
    if (asking === "new" || !chosen?.endsWith("/")) onOpen(path);
  }

  async function upload(files: File[]): Promise<void> {
    for (const file of files) {
      const path = folder + file.name;
      if (file.size > LARGEST_FILE)
        editable.report(t("upload_too_large", { file: file.name, limit: LARGEST_FILE / 1e6 }));
      else if (isFree(path)) {
        editable.edit(new Map([[path, { content: contentOf(new Uint8Array(await file.arrayBuffer())), base: null }]]));
        onOpen(path);
      }
    }
  }

  const failed = (error: Error) => editable.report(error.message);
  const button = (words: string, icon: IconName, onClick: () => void, disabled = false) => (
    <button type="button" aria-label={words} title={words} disabled={disabled} onClick={onClick}>
      <Icon name={icon} />
    </button>
  );
  return (
    <div class="cx-file-actions">
      <div>
        {button(t("new_file"), "plus", () => setAsking("new"))}
        {button(t("upload_files"), "up", () => picker.current?.click())}
        {button(t("rename"), "pencil", () => setAsking("rename"), !picked.length)}
        {button(t("delete"), "bin", () => setAsking("delete"), !picked.length)}
      </div>
      <input
        ref={picker}
        type="file"
        multiple
        hidden
        onChange={({ currentTarget: input }) => {
          upload([...(input.files ?? [])]).catch(failed);
          input.value = "";
        }}
      />
      {(asking === "new" || asking === "rename") && (
        <input
          key={asking}
          ref={field}
          aria-label={asking === "new" ? t("new_file_name") : t("new_name")}
          placeholder={t("example_path")}
          dir="ltr"
          autoCapitalize="off"
          spellcheck={false}
          onKeyDown={(event) => {
            if (event.key === "Escape") setAsking(null);
            if (event.key !== "Enter" || composing(event)) return;
            event.preventDefault();
            name(event.currentTarget.value).catch(failed);
          }}
        />
      )}
      {asking === "delete" && (
        <fieldset aria-label={t("delete")}>
          <p>
            {chosen?.endsWith("/")
              ? t("delete_folder", { count: picked.length, folder: chosen })
              : t("delete_file", { file: chosen ?? "" })}
          </p>
          <button
            type="button"
            class="cx-button"
            onClick={() => editable.edit(new Map(deletions())) ?? setAsking(null)}
          >
            {t("yes_delete")}
          </button>
          <button type="button" class="cx-button" onClick={() => setAsking(null)}>
            {t("keep")}
          </button>
        </fieldset>
      )}
    </div>
  );
}
