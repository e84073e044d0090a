// Lets the participant choose whether the preview's errors go with their message.

import type { AppErrors } from "./appErrors";
import { errorCount } from "./ErrorList";

export function ErrorChoice({ errors }: { errors: AppErrors }) {
  const unsent = errors.unsent.value;
  if (!unsent.length) return null;
  return (
    <label class="cx-error-choice" title={unsent.join("\n")}>
      <input
        type="checkbox"
        checked={errors.wanted.value}
        onChange={({ currentTarget }) => {
          errors.wanted.value = currentTarget.checked;
        }}
      />
      Include {errorCount(unsent)} from the preview
    </label>
  );
}
