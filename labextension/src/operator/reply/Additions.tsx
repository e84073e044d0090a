// Adds steps, choices and images to a reply.

import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Toolkit } from "../../common/protocol";
import { composing } from "../../common/TextBox";
import { AttachFiles } from "../attachments/FileParts";
import { MessageParts } from "../conversation/MessageParts";
import type { OperatorStore } from "../operatorStore";

const LARGEST_IMAGE = 1_400_000;
const IMAGE_TYPES = "image/png,image/jpeg,image/gif,image/webp,image/svg+xml";
const PROMPTS = {
  step: ["Step to show now", "Such as: Reading your data 40%"],
  choices: ["Choices", "Such as: Yes, please | Not now"],
} as const;

/** Attaches a file that was picked or pasted. */
export function attachImage(store: OperatorStore, file: File): void {
  if (!IMAGE_TYPES.split(",").includes(file.type) || file.size > LARGEST_IMAGE) {
    store.commands.report("An image is a PNG, JPEG, GIF, WebP or SVG file of at most 1.4 MB.");
    return;
  }
  const [reader, session] = [new FileReader(), store.view.watching.value];
  // Not the file's name, which could give the game away.
  reader.onload = () =>
    session === store.view.watching.value &&
    store.editor.attach({ type: "image", src: String(reader.result), alt: "Image" });
  reader.readAsDataURL(file);
}

/** What goes with the operator's reply besides text, and the ways to add more. */
export function Additions({ store, kit, focusBox }: { store: OperatorStore; kit: Toolkit; focusBox(): void }) {
  const [asking, setAsking] = useState<keyof typeof PROMPTS | null>(null);
  const [field, picker] = [useRef<HTMLInputElement>(null), useRef<HTMLInputElement>(null)];
  useLayoutEffect(() => field.current?.focus(), [asking]);
  const { features } = kit.profile;
  const turn = store.target.turn.value;

  const onKey = (event: KeyboardEvent & { currentTarget: HTMLInputElement }) => {
    if (composing(event) || (event.key !== "Enter" && event.key !== "Escape")) return;
    event.preventDefault();
    const text = event.key === "Enter" ? event.currentTarget.value.trim() : "";
    const options = text.split("|").flatMap((each) => each.trim() || []);
    const [, words, percent] = text.match(/^(.+?)\s+(100|\d\d?)\s*%$/) ?? [];
    if (asking === "choices" && options[0]) store.editor.attach({ type: "choices", options: options as [string] });
    if (asking === "step" && text && turn)
      store.commands.send({
        type: "notify",
        turn: turn.number,
        text: words ?? text,
        percent: percent ? Number(percent) : null,
      });
    setAsking(null);
    focusBox();
  };
  const onPick = ({ currentTarget: input }: { currentTarget: HTMLInputElement }) => {
    for (const file of input.files ?? []) attachImage(store, file);
    input.value = "";
    focusBox();
  };
  // The notebook and the form show their own.
  const inView = { notebook: "edit", form: "data" }[store.panes.open.value as string];
  const attached = store.box.extras.value.filter(({ type }) => type !== inView);
  const button = (words: string, onClick: () => void) => (
    <button type="button" class="op-quiet" onClick={onClick}>
      {words}
    </button>
  );
  return (
    <>
      {attached.length > 0 && (
        <div class="op-card op-attached op-backstage">
          <MessageParts
            parts={attached}
            onRemove={(part) => store.editor.detach(part)}
            onChange={(part, changed) => store.editor.replace(part, changed)}
          />
        </div>
      )}
      {store.commands.mayAct.value && features.some((each) => each !== "ratings") && (
        <div class="op-actions op-additions">
          {features.includes("steps") && turn && button("Show a step", () => setAsking("step"))}
          {features.includes("choices") && button("Add choices", () => setAsking("choices"))}
          {features.includes("images") && button("Add an image", () => picker.current?.click())}
          {features.includes("images") && (
            <input ref={picker} type="file" accept={IMAGE_TYPES} hidden onChange={onPick} />
          )}
          {features.includes("attachments") && <AttachFiles store={store} focusBox={focusBox} />}
          {asking && (
            <input
              data-backstage
              key={asking}
              ref={field}
              aria-label={PROMPTS[asking][0]}
              placeholder={PROMPTS[asking][1]}
              dir="auto"
              onKeyDown={onKey}
            />
          )}
          {!asking && turn?.steps.length ? <span class="cx-aside">Showing: {turn.steps.at(-1)}</span> : null}
        </div>
      )}
    </>
  );
}
