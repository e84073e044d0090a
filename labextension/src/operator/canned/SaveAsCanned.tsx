// The button that saves a sent reply as a canned reply.

import type { OperatorStore } from "../operatorStore";

/** Offers to save a reply among the canned replies. */
export function SaveAsCanned({ store, text }: { store: OperatorStore; text: string }) {
  if (!store.commands.mayAct.value || store.canned.only.value || !text) return null;
  if (store.canned.has(text)) return <span>saved as canned</span>;
  return (
    <button
      type="button"
      class="op-keep"
      onClick={({ detail }) => detail < 2 && store.commands.send({ type: "save", text })}
    >
      Save as canned
    </button>
  );
}
