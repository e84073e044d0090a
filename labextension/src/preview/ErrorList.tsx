// An app's errors, under its preview and with the message that they went with.

import type { Message } from "../common/protocol";
import { only } from "../common/text";
import { useWords } from "../language/context";
import "./preview.css";

export function ErrorList({ errors }: { errors: readonly string[] }) {
  const t = useWords();
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: It scrolls.
    <ul class="cx-error-list" dir="ltr" aria-label={t("errors")} tabIndex={0}>
      {errors.map((error) => (
        <li key={error}>{error}</li>
      ))}
    </ul>
  );
}

/** The errors that came with a message, if any did. */
export function SentErrors({ parts, open }: { parts: Message["parts"]; open?: boolean }) {
  const t = useWords();
  const [part] = only("errors", parts);
  return part ? (
    <details class="cx-sent-errors" open={open}>
      <summary>{t("errors_sent", { count: part.errors.length })}</summary>
      <ErrorList errors={part.errors} />
    </details>
  ) : null;
}
