// The participant's web page as it was at one moment of a replay.

import { useEffect, useState } from "preact/hooks";
import { Blank, Panel } from "../common/Panel";
import { RecordedPage } from "../recording/RecordedPage";

/** Asks the kernel, whose messages a notebook does not save. */
export type AskForPage = (asked: { page: number } | { player: true }) => Promise<{ text: string }>;

interface Shown {
  /** Changes when the page has to be drawn afresh. */
  key: number;
  text: string;
  pieces: string[];
}

let player: Promise<string> | undefined;

/** `seq` is the last event of the recording to show, or 0 before the first. */
export function PageAtMoment({ seq, ask }: { seq: number; ask: AskForPage }) {
  const [shown, setShown] = useState<Shown>({ key: 0, text: "", pieces: [] });
  useEffect(() => {
    let wanted = true;
    const show = ({ text }: { text: string }) =>
      setShown(({ key, text: before, pieces }) =>
        text.startsWith(before)
          ? { key, text, pieces: [...pieces, text.slice(before.length)] }
          : { key: key + 1, text, pieces: [text] },
      );
    ask({ page: seq }).then((answer) => wanted && show(answer));
    return () => {
      wanted = false;
    };
  }, [seq]);
  const bundle = () => {
    player ??= ask({ player: true }).then(({ text }) =>
      URL.createObjectURL(new Blob([text], { type: "text/javascript" })),
    );
    return player;
  };
  return (
    <div class="oz-frame oz-moment">
      <Panel kind="oz-moment-page">
        <h3>The web page</h3>
        {shown.text ? (
          <RecordedPage key={shown.key} pieces={shown.pieces} bundle={bundle} />
        ) : (
          <Blank icon="hidden" title="Nothing was recorded at this moment" />
        )}
      </Panel>
    </div>
  );
}
