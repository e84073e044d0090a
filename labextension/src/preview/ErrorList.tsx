// An app's errors, under its preview and with the message that they went with.

import type { Message } from "../common/protocol";
import { only } from "../common/text";
import "./preview.css";

export const errorCount = ({ length }: readonly string[]): string => `${length} error${length === 1 ? "" : "s"}`;

export function ErrorList({ errors }: { errors: readonly string[] }) {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: It scrolls.
    <ul class="cx-error-list" aria-label="Errors" tabIndex={0}>
      {errors.map((error) => (
        <li key={error}>{error}</li>
      ))}
    </ul>
  );
}

/** The errors that came with a message, if any did. */
export function SentErrors({ parts, open }: { parts: Message["parts"]; open?: boolean }) {
  const [part] = only("errors", parts);
  return part ? (
    <details class="cx-sent-errors" open={open}>
      <summary>{errorCount(part.errors)} from the preview</summary>
      <ErrorList errors={part.errors} />
    </details>
  ) : null;
}
