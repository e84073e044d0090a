// Entry point of the replay widget.

import { render } from "preact";
import { Transfers } from "../attachments/transfer";
import { newId } from "../common/outbox";
import type { Ack } from "../common/protocol";
import { shieldedFrame } from "../docks/frame";
import { ProjectFiles } from "../project/projectFiles";
import { type AskForPage, PageAtMoment } from "../replay/PageAtMoment";
import { ProjectAtMoment, type ProjectMoment } from "../replay/ProjectAtMoment";
import { Excerpt, type Kernel, typesetThrough } from "./Excerpt";

/** Put here by the build. */
declare const REPLAY_STYLES: string;

interface Model extends Kernel {
  get(name: "value"): string;
  get(name: "project"): ProjectMoment | null;
  get(name: "page"): number | null;
}

/** Files come in messages, which a notebook does not save. */
const askingKernel =
  (kernel: Kernel) =>
  (request: object): Promise<Ack> =>
    new Promise((resolve, reject) => {
      const id = newId();
      const receive = (answer: Ack) => {
        if (answer.id !== id) return;
        kernel.off("msg:custom", receive);
        if (answer.error) reject(new Error(answer.error));
        else resolve(answer);
      };
      kernel.on("msg:custom", receive);
      kernel.send({ ...request, id });
    });

export default {
  render({ model, el }: { model: Model; el: HTMLElement }): () => void {
    const ask = askingKernel(model);
    const files = new ProjectFiles(ask);
    const transfers = new Transfers(ask);
    const talk = el.appendChild(document.createElement("div"));
    const below = shieldedFrame(el, "").attachShadow({ mode: "open" });
    const drawTalk = () => render(<Excerpt html={model.get("value")} transfers={transfers} />, talk);
    const drawBelow = () => {
      const [moment, page] = [model.get("project"), model.get("page")];
      render(
        (moment || page !== null) && (
          <>
            <style>{REPLAY_STYLES}</style>
            {moment && <ProjectAtMoment moment={moment} files={files} />}
            {page !== null && <PageAtMoment seq={page} ask={ask as AskForPage} />}
          </>
        ),
        below,
      );
    };
    typesetThrough(model);
    model.on("change:value", drawTalk);
    for (const name of ["project", "page"]) model.on(`change:${name}`, drawBelow);
    drawTalk();
    drawBelow();
    return () => {
      model.off("change:value", drawTalk);
      for (const name of ["project", "page"]) model.off(`change:${name}`, drawBelow);
      for (const root of [talk, below]) render(null, root);
    };
  },
};
