// The label of a keyboard shortcut.

/** The shortcut that a button shows. */
export function Key({ children }: { children: string }) {
  return (
    <span class="op-key" aria-hidden="true">
      {children}
    </span>
  );
}
