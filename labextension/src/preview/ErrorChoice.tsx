// Lets the participant choose whether the preview's errors go with their message.

import { useWords } from "../language/context";
import type { AppErrors } from "./appErrors";
import "./preview.css";

export function ErrorChoice({ errors }: { errors: AppErrors }) {
  const t = useWords();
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
      {t("errors_include", { count: unsent.length })}
    </label>
  );
}
