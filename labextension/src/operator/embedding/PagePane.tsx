// The pane in which the operator sees the participant's web page: its state, and the page itself if that is recorded.

import { useEffect, useState } from "preact/hooks";
import { Blank } from "../../common/Panel";
import type { LivePageView, Toolkit } from "../../common/protocol";
import { RecordedPage } from "../../recording/RecordedPage";
import type { InSession, OperatorStore } from "../operatorStore";

/** Between requests, which count against the same allowance as the operator's commands. */
const REST_MS = 50;
const playerBundle = () => new URL("player.js", import.meta.url).href;

/** Returns the page as it is now, with every piece of its take. */
function useLivePage(store: OperatorStore, session: string): LivePageView | null {
  const [live, setLive] = useState<LivePageView | null>(null);
  useEffect(() => {
    let wanted = true;
    const watch = async (had: LivePageView | null) => {
      while (wanted) {
        const asked = { seen: had?.version ?? "", take: had?.take ?? null, pieces: had?.pieces.length ?? 0 };
        const { live_page: news } = await store.commands.ask({ type: "watch page", session, ...asked }, session);
        if (!wanted || !news) return;
        had = { ...news, pieces: [...(had?.pieces.slice(0, news.first) ?? []), ...news.pieces] };
        setLive(had);
        await new Promise((resolve) => setTimeout(resolve, REST_MS));
      }
    };
    // A refusal means that the panel is cut off, which it says elsewhere.
    watch(null).catch(() => setLive(null));
    return () => {
      wanted = false;
    };
  }, [session]);
  return live;
}

export function PagePane(props: InSession & { kit: Toolkit }) {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard has to reach it.
    <section class="op-aside op-toolkit" aria-label="Page" tabIndex={0}>
      <LivePage {...props} />
    </section>
  );
}

/** The page as it is now. */
export function LivePage({ store, session, kit }: InSession & { kit: Toolkit }) {
  const live = useLivePage(store, session.id);
  return (
    <>
      {!live?.open && (
        <Blank icon="hidden" title={live ? "No page is open" : "Loading…"}>
          {live && `It appears when ${session.id} is working in your web app.`}
        </Blank>
      )}
      {live?.open && (
        <div class="op-page">
          {live.take && <RecordedPage key={live.take} pieces={live.pieces} bundle={playerBundle} />}
          <div class="op-aside-bar">
            <span>The page’s state</span>
            {!kit.profile.record.includes("page") && <small>To see the page too, add page to record.</small>}
          </div>
          <pre dir="ltr">{live.state === null ? "It has not given one." : compactJson(live.state)}</pre>
        </div>
      )}
    </>
  );
}

/** JSON in which whatever is short stays on one line. */
function compactJson(value: unknown, indent = ""): string {
  const flat = JSON.stringify(value, null, 1).replace(/\n */g, " ");
  if (typeof value !== "object" || value === null || flat.length <= 72) return flat;
  const [list, inner] = [Array.isArray(value), `${indent}  `];
  const lines = Object.entries(value).map(
    ([key, item]) => `${inner}${list ? "" : `${JSON.stringify(key)}: `}${compactJson(item, inner)}`,
  );
  return `${list ? "[" : "{"}\n${lines.join(",\n")}\n${indent}${list ? "]" : "}"}`;
}
