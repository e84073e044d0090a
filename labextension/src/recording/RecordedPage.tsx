// A take of the participant's web page, as far as it has come.

import { useEffect, useRef, useState } from "preact/hooks";
import { Banner } from "../common/Panel";
import type { openPlayer, Player } from "./player";

interface Props {
  pieces: readonly string[];
  /** Returns the address of the player's bundle, which is large and rarely needed. */
  bundle(): string | Promise<string>;
}

/** Pieces may only be added. Give another take, or an earlier moment, another key. */
export function RecordedPage({ pieces, bundle }: Props) {
  const holder = useRef<HTMLDivElement>(null);
  const added = useRef(0);
  const [player, setPlayer] = useState<Player | "failed" | null>(null);
  useEffect(() => {
    const opening = (async () => {
      const loaded: { openPlayer: typeof openPlayer } = await import(await bundle());
      return holder.current && loaded.openPlayer(holder.current);
    })();
    opening.then(setPlayer, () => setPlayer("failed"));
    return () => void opening.then((opened) => opened?.remove()).catch(() => {});
  }, []);
  useEffect(() => {
    if (!player || player === "failed") return;
    for (const piece of pieces.slice(added.current)) player.add(piece);
    added.current = pieces.length;
  }, [player, pieces.length]);
  if (player === "failed") return <Banner tone="bad">The page cannot be shown. Reload to try again.</Banner>;
  return <div ref={holder} style={{ position: "relative", flex: "none", overflow: "hidden" }} />;
}
