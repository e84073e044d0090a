// The icons of Oz's tabs in JupyterLab.

import { LabIcon } from "@jupyterlab/ui-components";

const icon = (name: string, path: string) =>
  new LabIcon({
    name: `notebook-assistant:${name}`,
    svgstr: `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 24 24"><path class="jp-icon3" fill="#616161" fill-rule="evenodd" d="${path}"/></svg>`,
  });

export const assistantIcon = icon(
  "spark",
  "M10 5q1.3 7.7 9 9-7.7 1.3-9 9-1.3-7.7-9-9 7.7-1.3 9-9zM19 1q.6 3.4 4 4-3.4.6-4 4-.6-3.4-4-4 3.4-.6 4-4z",
);
export const operatorIcon = icon(
  "speech",
  "M4 3h16a2 2 0 0 1 2 2v11a2 2 0 0 1-2 2H9l-5 4v-4a2 2 0 0 1-2-2V5a2 2 0 0 1 2-2zM6 7v2h12V7zM6 12v2h8v-2z",
);
