// Fetches the request of a turn that the participant's own product asked.

import { useContext, useEffect, useState } from "preact/hooks";
import type { ShownProductRequest, TurnView } from "../../common/protocol";
import { PanelContext } from "../operatorStore";

interface Fetched {
  request?: ShownProductRequest | null;
  problem?: string;
}

/** Returns a turn's last request. Until the next has come it keeps the one before, so that no form is emptied. */
export function useRequest(turn: TurnView | null): Fetched {
  const store = useContext(PanelContext);
  const session = store.view.watching.value;
  const [fetched, setFetched] = useState<Fetched>({});
  useEffect(() => {
    if (!turn?.product || session === null) return;
    let wanted = true;
    store.commands.ask({ type: "read request", session, turn: turn.number }, session).then(
      ({ request }) => wanted && setFetched({ request }),
      ({ message }: Error) => wanted && setFetched({ problem: message }),
    );
    return () => {
      wanted = false;
    };
  }, [session, turn?.number, turn?.product?.requests]);
  return fetched;
}
