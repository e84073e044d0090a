// The leak check's warning on a draft.

/** Says why the leak check holds a draft. */
export function LeakMark({ reason }: { reason: string }) {
  return (
    <p class="op-mark cx-bad" role="alert">
      <b>Held by the leak check.</b> {reason}
    </p>
  );
}
