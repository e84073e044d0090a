// Runs a panel as a whole page.

import { render } from "preact";
import { Blank, Panel } from "../common/Panel";
import { type Address, socketUrl } from "../common/socket";
import { surviveTranslation } from "../common/translation";
import { WordsContext } from "../language/context";
import { pageLanguage } from "../language/page";
import { wordsFor } from "../language/words";
import "./page.css";

type Mount = (element: Element, address: Address, onTitle: (title: string) => void) => () => void;

/** Fills the page with the panel of the seat in the link. Pasting another link changes only the fragment. */
export function runPage(mount: Mount): void {
  const root = document.querySelector("main") as HTMLElement;
  const language = pageLanguage();
  const t = wordsFor(() => language);
  surviveTranslation(root);
  let remove: (() => void) | undefined;
  // The box may be drawn only once the server has answered.
  const focuser = new MutationObserver(() => {
    const box = root.querySelector("textarea");
    if (!box) return;
    focuser.disconnect();
    if (document.activeElement === document.body) box.focus();
  });

  function open(): void {
    remove?.();
    // A recruiter adds its parameters before the # or after it.
    const [own = "", ...added] = location.hash.slice(1).split(/[?&]/);
    // What follows a dash names the certificate, for the clients that can check it.
    const [seat] = own.split("-");
    const query = [location.search.slice(1), ...added].join("&");
    if (!seat) {
      render(
        <WordsContext.Provider value={t}>
          <Panel kind="">
            <Blank icon="lock" title={t("link_incomplete")}>
              {t("link_incomplete_text")}
            </Blank>
          </Panel>
        </WordsContext.Provider>,
        root,
      );
      return;
    }
    // On a phone, focus would raise the keyboard over the conversation.
    if (!matchMedia("(pointer: coarse)").matches) focuser.observe(root, { childList: true, subtree: true });
    remove = mount(root, { url: socketUrl("socket"), hello: { seat }, key: seat, query, language }, (title) => {
      // A new title wakes the browser's own process, so the message that caused it goes first.
      setTimeout(() => {
        document.title = title;
      });
    });
  }

  addEventListener("hashchange", open);
  open();
}
