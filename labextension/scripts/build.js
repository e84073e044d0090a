// Bundles one entry file per host. jupyter-builder then packs lib/ as the prebuilt labextension.
import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { build } from "esbuild";

const STATIC = "../oz_jupyter/static";
/** JupyterLab has these, and works only with its own copy of each. */
const PROVIDED = ["@jupyterlab/*", "@lumino/*", "@codemirror/*", "@lezer/*"];
const TARGET = ["es2022", "chrome111", "firefox113", "safari16.4"];
const SPARK = "fill='%232563d9' d='M12 1c1 6 5 10 11 11-6 1-10 5-11 11-1-6-5-10-11-11 6-1 10-5 11-11z'";
const CURTAIN = "fill='%238b5cf6' d='M2 2h20v20h-5c0-6-1-10-5-14-4 4-5 8-5 14H2z'";
const PAGES = {
  chat: ["Chat", SPARK],
  embed: ["Assistant", SPARK],
  console: ["Operator", CURTAIN],
  class: ["Training", CURTAIN],
};
/** rrweb's packages have these built in, and have no licence file. */
const INSIDE_RRWEB = ["@xstate/fsm", "base64-arraybuffer", "mitt", "nanoid", "picocolors", "postcss"];

const bundle = (entry, outfile, options) =>
  build({
    entryPoints: [`src/${entry}`],
    outfile,
    bundle: true,
    minify: true,
    format: "esm",
    target: TARGET,
    logLevel: "warning",
    metafile: true,
    ...options,
  });

/**
 * The highlighter has "operator" tokens, the Markdown parser has nesting "levels", and "oz" turns up by chance in
 * minified code. A participant who searches the page's source should find none of them. A \u escape means the same
 * in a name, a string and a pattern; it goes on the second letter, since the first may follow a backslash.
 */
function escapeTelltales(file) {
  const escaped = (word) => `${word[0]}\\u${word.charCodeAt(1).toString(16).padStart(4, "0")}${word.slice(2)}`;
  writeFileSync(file, readFileSync(file, "utf8").replace(/operator|level|(?<![a-z])oz/gi, escaped));
}

/** The licences of the bundled libraries, which have to travel with them. */
function licences(bundles) {
  const inputs = bundles.flatMap(({ metafile }) => Object.keys(metafile.inputs));
  const folders = new Set(inputs.flatMap((path) => path.match(/^.*node_modules\/(?:@[^/]+\/)?[^/]+/) ?? []));
  for (const name of INSIDE_RRWEB) folders.add(`node_modules/${name}`);
  return [...folders].sort().map((folder) => {
    const own = readdirSync(folder).find((name) => /^licen[cs]e/i.test(name));
    const file = folder.includes("@rrweb/") ? "licences/rrweb.txt" : `${folder}/${own}`;
    return `# ${folder.split("node_modules/").at(-1)}\n\n${readFileSync(file, "utf8")}\n`;
  });
}

for (const output of [STATIC, "../oz_jupyter/labextension", "lib"]) rmSync(output, { recursive: true, force: true });

/** A style sheet as a JavaScript string. Every browser reads woff2, so the other copies of a font are left out. */
async function styles(imports) {
  const { outputFiles } = await build({
    stdin: { contents: imports.map((each) => `@import "${each}";`).join(""), loader: "css", resolveDir: "." },
    loader: { ".woff2": "dataurl", ".woff": "empty", ".ttf": "empty" },
    bundle: true,
    minify: true,
    write: false,
    target: TARGET,
  });
  return JSON.stringify(outputFiles[0].text);
}
const IN_FRAME = { format: "iife", supported: { "template-literal": false } };
const storedApp = await bundle("hosts/storedApp.ts", "app.js", { ...IN_FRAME, write: false });
const define = {
  STORED_APP: JSON.stringify(storedApp.outputFiles[0].text),
  REPLAY_STYLES: await styles(["./src/replay/replay.css"]),
  MATH_STYLES: await styles(["katex/dist/katex.css"]),
  PROSE_STYLES: await styles(
    ["common/panel", "common/prose", "attachments/attachments", "hosts/widget"].map((each) => `./src/${each}.css`),
  ),
};

const bundles = await Promise.all([
  bundle("hosts/chat.tsx", `${STATIC}/chat/app.js`),
  bundle("editor/code.ts", `${STATIC}/chat/editor.js`),
  bundle("hosts/embedded.tsx", `${STATIC}/embed/app.js`),
  bundle("hosts/embed.ts", `${STATIC}/embed/embed.js`, { format: "iife" }),
  bundle("hosts/recorder.ts", `${STATIC}/embed/recorder.js`, { format: "iife" }),
  ...["console", "class", "widget"].map((host) => bundle("recording/player.ts", `${STATIC}/${host}/player.js`)),
  bundle("hosts/console.tsx", `${STATIC}/console/app.js`),
  bundle("hosts/class.tsx", `${STATIC}/class/app.js`),
  bundle("hosts/widget.tsx", `${STATIC}/widget/app.js`),
  ...["console", "class", "widget"].map((host) => bundle("hosts/terminal.ts", `${STATIC}/${host}/terminal.js`)),
  bundle("annotation/coding.tsx", `${STATIC}/widget/coding.js`, { define }),
  bundle("hosts/replay.tsx", `${STATIC}/widget/replay.js`, { define, loader: { ".css": "empty" } }),
  ...["chat", "console", "class", "widget"].map((host) =>
    bundle("markdown/typesetter.ts", `${STATIC}/${host}/math.js`, { define }),
  ),
  ...["chat", "console", "class", "widget"].map((host) =>
    bundle("project/fileEditor.ts", `${STATIC}/${host}/files.js`),
  ),
  bundle("hosts/servedApp.ts", `${STATIC}/preview/app.js`, IN_FRAME),
  bundle("hosts/loader.ts", `${STATIC}/widget/loader.js`),
  bundle("lab/index.ts", "lib/index.js", { external: PROVIDED, minify: false }),
]);
writeFileSync(`${STATIC}/LICENSES.txt`, licences(bundles).join("\n"));
for (const file of ["app", "editor", "files", "math"]) escapeTelltales(`${STATIC}/chat/${file}.js`);
for (const file of ["app", "embed", "recorder"]) escapeTelltales(`${STATIC}/embed/${file}.js`);
// On one line, so that the lines of the page that it is put in keep their numbers.
const served = `${STATIC}/preview/app.js`;
writeFileSync(served, readFileSync(served, "utf8").trim());
escapeTelltales(served);
const html = readFileSync("src/hosts/page.html", "utf8");
for (const [page, [title, icon]] of Object.entries(PAGES)) {
  writeFileSync(`${STATIC}/${page}/index.html`, html.replace("$TITLE", title).replace("$ICON", icon));
}
