// Starts and stops the recording of the page. The recorder is fetched only when a study asks for it.

import type { startRecording } from "../recording/recorder";
import type { FromPage } from "./contract";

/** Returns the function that starts a new take for a step, or with null stops. A hidden tab records nothing. */
export function recordOnRequest(script: URL, post: (message: FromPage) => void): (step: string | null) => void {
  let step: string | null = null;
  let start: typeof startRecording | undefined;
  let stop: (() => void) | undefined;
  let fetching = false;

  function follow(): void {
    stop?.();
    stop = undefined;
    const recorded = step;
    if (recorded === null || document.hidden) return;
    if (start) stop = start((piece) => post({ type: "recorded", step: recorded, ...piece }));
    else if (!fetching) fetchRecorder();
  }

  function fetchRecorder(): void {
    fetching = true;
    const element = Object.assign(document.createElement("script"), { src: script.href });
    element.addEventListener("recorder", (event) => {
      start = (event as CustomEvent).detail;
      follow();
    });
    element.onload = element.onerror = () => {
      fetching = false;
      element.remove();
    };
    document.head.append(element);
  }

  document.addEventListener("visibilitychange", follow);
  return (next) => {
    step = next;
    follow();
  };
}
