// Entry point of embed.js, which runs in a researcher's own web page.

import { pageApi } from "../embedding/pageApi";

const script = document.currentScript as HTMLScriptElement;
const panel = script.dataset.panel ?? "docked";
if (panel !== "docked" && panel !== "none") throw new Error(`data-panel is "docked" or "none", and not "${panel}".`);
const earlier = Object.getOwnPropertyDescriptor(window, "assistant");
if (!earlier) Object.assign(window, { assistant: pageApi(new URL(script.src), panel === "docked") });
// A page that swaps its body may run the tag again, which is no mistake.
else if (!earlier.value?.registerTool) throw new Error("This page has a global named assistant already. Rename it.");
