// Shows the start of a text file, and a cell's table as a table.

import { useEffect, useState } from "preact/hooks";
import type { AttachmentPart } from "../common/protocol";
import { useWords } from "../language/context";
import type { Transfers } from "./transfer";

export function TextStart({ file, transfers }: { file: AttachmentPart; transfers: Transfers }) {
  const t = useWords();
  const [open, setOpen] = useState(false);
  const [text, setText] = useState<string | null>(null);
  const { rendition } = file;
  useEffect(() => {
    if (!open || !rendition) return;
    const loaded = transfers.read(rendition).then((blob) => blob.text());
    loaded.then(setText, () => setText(t("not_loaded")));
  }, [open, rendition?.sha256]);
  return (
    <details onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>{t("show")}</summary>
      {open && (
        // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard has to reach it.
        <div class="cx-file-text" tabIndex={0} dir="auto" translate={false}>
          {text === null ? t("loading") : file.cell ? <Table text={text} /> : <pre>{text}</pre>}
          {text !== null && rendition?.cut && "…"}
        </div>
      )}
    </details>
  );
}

function Table({ text }: { text: string }) {
  return (
    <table>
      {text.split("\n").map((line, at) => {
        const Box = at ? "td" : "th";
        return (
          <tr key={at}>
            {line.split("\t").map((value, column) => (
              <Box key={column}>{value}</Box>
            ))}
          </tr>
        );
      })}
    </table>
  );
}
