// Entry point of the replay widget.

import { render } from "preact";
import { Transfers } from "../attachments/transfer";
import { newId } from "../common/outbox";
import type { Ack } from "../common/protocol";
import { shieldedFrame } from "../docks/frame";
import { ProjectFiles } from "../project/projectFiles";
import { type AskForMedia, MediaAtMoment, type ReplayMedia } from "../replay/MediaAtMoment";
import { type AskForPage, PageAtMoment } from "../replay/PageAtMoment";
import { ProjectAtMoment, type ProjectMoment } from "../replay/ProjectAtMoment";
import { Playhead } from "../replay/playhead";
import { Excerpt, type Kernel, typesetThrough } from "./Excerpt";

/** Put here by the build. */
declare const REPLAY_STYLES: string;

const BELOW = ["project", "page", "media", "moment"];

interface Model extends Kernel {
  /** Where the recording opens, until another moment is shown. */
  get(name: "second"): number | null;
  get(name: "value"): string;
  get(name: "project"): ProjectMoment | null;
  get(name: "page"): number | null;
  get(name: "media"): ReplayMedia | null;
  get(name: "moment"): number;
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
    const head = new Playhead((moment) => ask({ moment }));
    const drawBelow = () => {
      const [moment, page, media] = [model.get("project"), model.get("page"), model.get("media")];
      if (media) {
        head.moments = media.moments;
        head.end = Math.max(media.moments.at(-1) ?? 0, ...media.takes.map(({ end }) => end));
        head.drawn(model.get("moment"));
      }
      render(
        (moment || page !== null || media) && (
          <>
            <style>{REPLAY_STYLES}</style>
            {media && <MediaAtMoment media={media} head={head} ask={ask as unknown as AskForMedia} />}
            {moment && <ProjectAtMoment moment={moment} files={files} />}
            {page !== null && <PageAtMoment seq={page} ask={ask as AskForPage} />}
          </>
        ),
        below,
      );
    };
    typesetThrough(model);
    model.on("change:value", drawTalk);
    for (const name of BELOW) model.on(`change:${name}`, drawBelow);
    drawTalk();
    drawBelow();
    const second = model.get("second");
    if (second !== null && model.get("media")) head.seek(second);
    return () => {
      head.play(false);
      model.off("change:value", drawTalk);
      for (const name of BELOW) model.off(`change:${name}`, drawBelow);
      for (const root of [talk, below]) render(null, root);
    };
  },
};
