// Copies text to the clipboard.

import { IN_ENGLISH } from "../language/words";

/** Copies `text`, and says on the button that was pressed whether it worked. */
export async function copyFrom(button: HTMLElement, text: string, t = IN_ENGLISH): Promise<void> {
  button.textContent = (await copy(text, button)) ? t("copied") : t("copy_failed");
  setTimeout(() => {
    button.textContent = t("copy");
  }, 1500);
}

async function copy(text: string, button: HTMLElement): Promise<boolean> {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    // A page served over plain http has only the old way.
    const field = Object.assign(document.createElement("textarea"), { value: text, readOnly: true });
    field.className = "cx-unseen";
    button.after(field);
    field.select();
    const copied = document.execCommand("copy");
    button.focus();
    field.remove();
    return copied;
  }
}
