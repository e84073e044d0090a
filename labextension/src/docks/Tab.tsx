// Shows the operator's panel in a tab of JupyterLab.

import { render } from "preact";
import { Blank, Panel } from "../common/Panel";
import { mountOperator } from "../operator/Operator";
import type { Seat } from "./contract";
import { addressOf, shieldedFrame } from "./frame";
import { LinkForm, useStudies } from "./Join";

interface TabOptions {
  seat: Seat | null;
  onSeat(seat: Seat): void;
  onTitle(title: string): void;
}

/** The operator panel in a tab of JupyterLab's, after asking which study. Returns the function that removes it. */
export function mountTab(element: Element, base: string, tab: TabOptions): () => void {
  const frame = shieldedFrame(element, "oz-frame oz-tab");
  let remove = () => render(null, frame);
  const open = (seat: Seat) => {
    remove();
    tab.onSeat(seat);
    remove = mountOperator(frame, addressOf(base, "operator", seat), tab.onTitle);
  };
  if (tab.seat) open(tab.seat);
  else render(<Choose base={base} onSeat={open} />, frame);
  return () => remove();
}

function Choose({ base, onSeat }: { base: string; onSeat(seat: Seat): void }) {
  const studies = useStudies(base);
  return (
    <Panel kind="oz-welcome">
      <div>
        <Blank icon="talk" title="Operate a study" />
        {studies.length > 0 && (
          <fieldset class="oz-choices">
            <legend>On this server</legend>
            {studies.map(({ study, name }) => (
              <button key={study} type="button" class="cx-button" onClick={() => onSeat({ study, session: null })}>
                {name}
              </button>
            ))}
          </fieldset>
        )}
        <LinkForm page="console" label="An operator’s or observer’s link" action="Open" onSeat={onSeat} />
      </div>
    </Panel>
  );
}
