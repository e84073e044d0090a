// Entry point of the page's recorder. It hands itself to embed.js through its own script element.

import { startRecording } from "../recording/recorder";

document.currentScript?.dispatchEvent(new CustomEvent("recorder", { detail: startRecording }));
