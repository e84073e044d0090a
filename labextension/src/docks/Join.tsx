// Asks for a link, or lists this server's studies.

import type { ComponentChildren } from "preact";
import { useEffect, useState } from "preact/hooks";
import { Banner } from "../common/Panel";
import { listStudies, type Seat, type StudyListing } from "./contract";

interface Props {
  /** The page that a link of the right kind leads to. */
  page: "chat" | "console";
  label: string;
  action: string;
  onSeat(seat: Seat): void;
  children?: ComponentChildren;
}

/** Takes a link. The field has no name, so that no browser puts it in an address or offers it to the next person. */
export function LinkForm({ page, label, action, onSeat, children }: Props) {
  const [text, setText] = useState("");
  const [refused, setRefused] = useState(false);
  const submit = (event: Event) => {
    event.preventDefault();
    // Mail programs put brackets and full stops around a link.
    const pattern = `(https?://[^\\s#?@]+/${page}/)(?:\\?([^\\s#]*))?(#[0-9a-f]{32}(?:-[0-9a-f]{32})?)(?:[?&]([^\\s<>]*))?`;
    const [, address, before, seat, after] = text.match(new RegExp(pattern)) ?? [];
    if (address) onSeat({ link: address + seat, query: [before, after].filter(Boolean).join("&") || undefined });
    else setRefused(true);
  };
  return (
    <form class="oz-link-form" onSubmit={submit}>
      <label>
        {label}
        <input
          dir="ltr"
          autocomplete="off"
          spellcheck={false}
          placeholder="Paste it here"
          value={text}
          aria-invalid={refused}
          onInput={(event) => {
            setText(event.currentTarget.value);
            setRefused(false);
          }}
        />
      </label>
      {refused && (
        <Banner tone="bad">That link does not open this. Check that it is complete, or ask for a new one.</Banner>
      )}
      {children}
      <button type="submit" class="cx-button cx-primary" disabled={!text.trim()}>
        {action}
      </button>
    </form>
  );
}

const LOOK_AGAIN_MS = 3000;

/** This server's studies. One may be started while the list is on show. */
export function useStudies(base: string): StudyListing[] {
  const [studies, setStudies] = useState<StudyListing[]>([]);
  useEffect(() => {
    const look = () => void (document.hidden || listStudies(base).then((found) => setStudies(found.studies)));
    const timer = setInterval(look, LOOK_AGAIN_MS);
    look();
    return () => clearInterval(timer);
  }, [base]);
  return studies;
}
