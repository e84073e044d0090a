import { render } from "preact";
import { Blank, Panel } from "../common/Panel";
import { type Address, socketUrl } from "../common/socket";
import "./page.css";

type Mount = (element: Element, address: Address, onTitle: (title: string) => void) => () => void;

/** Fills the page with the panel of the seat in the link. Pasting another link changes only the fragment. */
export function runPage(mount: Mount): void {
  const root = document.querySelector("main") as HTMLElement;
  let remove: (() => void) | undefined;

  function open(): void {
    remove?.();
    const seat = location.hash.slice(1);
    if (!seat) {
      render(
        <Panel kind="">
          <Blank icon="lock" title="This link is incomplete">
            Open the whole link that you were given, including the part after the #.
          </Blank>
        </Panel>,
        root,
      );
      return;
    }
    remove = mount(root, { url: socketUrl("socket"), hello: { seat }, key: seat }, (title) => {
      document.title = title;
    });
    // On a phone, focus would raise the keyboard over the conversation.
    if (matchMedia("(pointer: fine)").matches) root.querySelector("textarea")?.focus();
  }

  addEventListener("hashchange", open);
  open();
}
