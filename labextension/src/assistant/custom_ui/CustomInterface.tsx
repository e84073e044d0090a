// Shows a study's own interface in place of the standard chat.

import { useEffect, useRef, useState } from "preact/hooks";
import { describe, type Loaded, loadModule, runModule } from "../../common/module";
import { Banner, Blank } from "../../common/Panel";
import { useWords } from "../../language/context";
import type { ChatStore } from "../chatStore";
import { moduleApi } from "./moduleApi";

/** A study's own interface. The participant is shown none of its errors, and keeps the last version that worked. */
export function CustomInterface({ store, source }: { store: ChatStore; source: string }) {
  const t = useWords();
  const { chat } = store;
  const box = useRef<HTMLDivElement>(null);
  const working = useRef<Loaded | null>(null);
  const [module, setModule] = useState<Loaded | null>(null);
  const [drawn, setDrawn] = useState(false);
  const [restarts, setRestarts] = useState(0);
  const faults = useRef(new Set<string>());
  const fail = (message: string) => {
    if (!faults.current.has(message) && faults.current.size < 20) chat.notebook.report({ type: "fault", message });
    faults.current.add(message);
  };

  useEffect(() => {
    let current = true;
    faults.current.clear();
    loadModule(source).then((loaded) => current && setModule(loaded), fail);
    return () => {
      current = false;
    };
  }, [source]);

  useEffect(() => {
    let first = true;
    // After a reset the module starts afresh, as it does after a reload.
    return chat.on("messages", ({ fresh }) => {
      if (fresh && !first) setRestarts((count) => count + 1);
      first = false;
    });
  }, []);

  useEffect(() => {
    if (!module || !box.current) return;
    const [el, removed] = [box.current.appendChild(document.createElement("div")), new AbortController()];
    const oz = moduleApi(chat, removed.signal, (error) => fail(describe(error, module.url)));
    runModule(module, el, oz, removed.signal, fail).then((well) => {
      if (removed.signal.aborted) return;
      if (well) working.current = module;
      else setModule(working.current === module ? null : working.current);
      setDrawn(well);
    });
    return () => {
      removed.abort();
      el.remove();
    };
  }, [module, restarts]);

  useEffect(() => (drawn ? reportDisplay(store) : undefined), [drawn]);
  useEffect(() => chat.on("refused", ({ reason }) => fail(`A call of it was refused: ${reason}`)), []);

  const { connection } = store.state.value;
  return (
    <>
      {!drawn && <Blank icon="talk" title={t("one_moment")} />}
      <div class="cx-custom" ref={box} />
      {connection.state === "offline" && <Banner tone="warn">{t("reconnecting")}</Banner>}
      {connection.state === "denied" && <Banner tone="bad">{connection.reason}</Banner>}
    </>
  );
}

/** What the module draws is its own affair, so a reply counts as displayed with the first frame after it is told. */
function reportDisplay(store: ChatStore): () => void {
  return store.chat.on("messages", ({ messages }) => {
    for (const { id, author, done } of messages) {
      if (author !== "you" && done) requestAnimationFrame(() => store.markDisplayed(id, true));
    }
  });
}
