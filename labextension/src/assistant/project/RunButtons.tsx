// The project's Run and Test buttons.

import { useWords } from "../../language/context";
import type { ProjectStore } from "./projectStore";

export function RunButtons({ project }: { project: ProjectStore }) {
  const t = useWords();
  const running = project.running.value;
  return (
    <>
      {project.files.page.value?.buttons.map((button, at) => (
        <button
          key={button}
          type="button"
          class={at ? "cx-button" : "cx-button cx-primary"}
          aria-disabled={running !== null}
          onClick={() => project.run(button)}
        >
          {running === button ? t("running") : t(button)}
        </button>
      ))}
    </>
  );
}
