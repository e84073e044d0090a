// The leak check's warning on the operator's own words.

import { computed, signal } from "@preact/signals";
import type { Request } from "../../common/outbox";
import type { Ack, Refused } from "../../common/protocol";
import type { BoxContent } from "../reply/boxContent";
import type { BackstageState } from "../server/backstageState";
import { sessionOf } from "../server/commands";

/** Remembers the reply that the leak check last refused, so that the operator is warned of it only once. */
export class LeakWarning {
  private readonly refused = signal<string | null>(null);

  /** Whether the box holds exactly the refused reply, which now goes unchecked. */
  readonly warned = computed(() => {
    const reply = [this.view.watching.value, this.box.whole.value, this.box.extras.value];
    return this.refused.value === JSON.stringify(reply);
  });

  constructor(
    private readonly view: BackstageState,
    private readonly box: BoxContent,
  ) {}

  answered(request: Request, answer: Ack | Refused): void {
    if (request.type !== "reply" && request.type !== "approve") return;
    if (answer.type === "refused") {
      if (answer.cause === "leak")
        this.refused.value = JSON.stringify([sessionOf(request), request.text ?? "", request.extras ?? []]);
    } else if (!request.checked) this.refused.value = null;
  }
}
