// Entry point of the replay widget.

import { render } from "preact";
import { newId } from "../common/outbox";
import type { Ack } from "../common/protocol";
import { shieldedFrame } from "../docks/frame";
import { type Ask, ProjectFiles } from "../project/projectFiles";
import { ProjectAtMoment, type ProjectMoment } from "../replay/ProjectAtMoment";
import { Excerpt, type Kernel, typesetThrough } from "./Excerpt";

/** Put here by the build. */
declare const REPLAY_STYLES: string;

interface Model extends Kernel {
  get(name: "value"): string;
  get(name: "project"): ProjectMoment | null;
}

/** Files come in messages, which a notebook does not save. */
const askingKernel =
  (kernel: Kernel): Ask =>
  (request) =>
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
    const files = new ProjectFiles(askingKernel(model));
    const talk = el.appendChild(document.createElement("div"));
    const below = shieldedFrame(el, "").attachShadow({ mode: "open" });
    const drawTalk = () => render(<Excerpt html={model.get("value")} />, talk);
    const drawProject = () => {
      const moment = model.get("project");
      render(
        moment && (
          <>
            <style>{REPLAY_STYLES}</style>
            <ProjectAtMoment moment={moment} files={files} />
          </>
        ),
        below,
      );
    };
    typesetThrough(model);
    model.on("change:value", drawTalk);
    model.on("change:project", drawProject);
    drawTalk();
    drawProject();
    return () => {
      model.off("change:value", drawTalk);
      model.off("change:project", drawProject);
      for (const root of [talk, below]) render(null, root);
    };
  },
};
