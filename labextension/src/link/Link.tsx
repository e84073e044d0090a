// The widget that shows a link.

import { type Signal, signal, useSignal } from "@preact/signals";
import { render } from "preact";
import { copyFrom } from "../common/clipboard";
import { Outbox } from "../common/outbox";
import { Banner, Panel } from "../common/Panel";
import type { Ack, GetLink, Refused } from "../common/protocol";
import { type Address, type Connection, Socket } from "../common/socket";
import "./link.css";

const LOOPBACK = /^(localhost|127(\.\d+){3}|\[::1\])$/;

/** Shows a seat's link, masked. It comes over the socket, so that it is never part of what a notebook saves. */
export function mountLink(
  element: Element,
  address: Address,
  { role, session, app }: Pick<GetLink, "role" | "session" | "app">,
): () => void {
  const answer = signal<Ack | Refused | null>(null);
  const client = {
    resume: () => ({ view: false }),
    receive() {},
    answered(_: unknown, given: Ack | Refused) {
      answer.value = given;
    },
  };
  const socket = new Socket(address, client, new Outbox());
  const ask = () => {
    if (socket.connection.peek().state === "online") socket.request({ type: "link", session, role, app });
  };
  const unsubscribe = socket.connection.subscribe(ask);
  // `study.share()` changes the address, so it is asked for again whenever somebody reaches for it.
  for (const type of ["pointerenter", "focusin"]) element.addEventListener(type, ask);

  const kind = role === "participant" && session === null ? "open" : role;
  const title = `${kind[0]?.toUpperCase()}${kind.slice(1)} link${session === null ? "" : ` for ${session}`}`;
  render(<Link title={title} answer={answer} connection={socket.connection} />, element);
  return () => {
    render(null, element);
    unsubscribe();
    socket.close();
  };
}

interface Props {
  title: string;
  answer: Signal<Ack | Refused | null>;
  connection: Signal<Connection>;
}

function Link({ title, answer, connection }: Props) {
  const showQr = useSignal(false);
  const { state, reason } = connection.value;
  const { url, qr } = answer.value?.type === "ack" ? answer.value : { url: null, qr: null };
  const problem = answer.value?.type === "refused" ? answer.value.message : reason;
  const waiting = state === "offline" ? "Cannot reach the Jupyter server. Trying again…" : "Loading…";
  const toggleQr = () => {
    showQr.value = !showQr.value;
  };
  return (
    <Panel kind="">
      <div class="oz-link-row">
        <div class="oz-link-name">
          <strong>{title}</strong>
          {url ? <code>{url.split("#")[0]}#••••••••</code> : !problem && <span>{waiting}</span>}
        </div>
        {url && (
          <div class="oz-link-actions">
            <button type="button" class="cx-button cx-primary" onClick={(event) => copyFrom(event.currentTarget, url)}>
              Copy
            </button>
            <a class="cx-button" href={url} target="_blank" rel="noopener noreferrer">
              Open
            </a>
            <button type="button" class="cx-button" onClick={toggleQr}>
              {showQr.value ? "Hide" : "Show"} QR code
            </button>
          </div>
        )}
      </div>
      {qr && showQr.value && <img class="oz-link-qr" src={qr} alt="QR code of the link" />}
      {problem && <Banner tone="bad">{problem}</Banner>}
      {url && LOOPBACK.test(new URL(url).hostname) && (
        <Banner tone="calm">
          Works on this computer only. For another device, run <code>study.share()</code>.
        </Banner>
      )}
    </Panel>
  );
}
