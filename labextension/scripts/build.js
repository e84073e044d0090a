// Bundles one entry file per host. jupyter-builder then packs lib/ as the prebuilt labextension.
import { copyFileSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { build } from "esbuild";

const STATIC = "../oz_jupyter/static";

const bundle = (entry, outfile, options) =>
  build({
    entryPoints: [`src/${entry}`],
    outfile,
    bundle: true,
    minify: true,
    format: "esm",
    target: ["es2022", "chrome111", "firefox113", "safari16.4"],
    logLevel: "warning",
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

for (const output of [STATIC, "../oz_jupyter/labextension", "lib"]) rmSync(output, { recursive: true, force: true });

await Promise.all([
  bundle("hosts/chat.tsx", `${STATIC}/chat/app.js`),
  bundle("hosts/console.tsx", `${STATIC}/console/app.js`),
  bundle("hosts/widget.tsx", `${STATIC}/widget/app.js`),
  bundle("hosts/loader.ts", `${STATIC}/widget/loader.js`),
  bundle("lab/index.ts", "lib/index.js", { packages: "external", minify: false }),
]);
escapeTelltales(`${STATIC}/chat/app.js`);
for (const page of ["chat", "console"]) copyFileSync(`src/hosts/${page}.html`, `${STATIC}/${page}/index.html`);
