// Entry point of the replay widget.

import { render } from "preact";
import { Excerpt, type Kernel, typesetThrough } from "./Excerpt";

export default {
  render({ model, el }: { model: Kernel & { get(name: "value"): string }; el: HTMLElement }): () => void {
    const draw = () => render(<Excerpt html={model.get("value")} />, el);
    typesetThrough(model);
    model.on("change:value", draw);
    draw();
    return () => {
      model.off("change:value", draw);
      render(null, el);
    };
  },
};
