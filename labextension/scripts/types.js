// Writes src/common/protocol.ts from the Python models. With --check, fails if that would change it.
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { compile } from "json-schema-to-typescript";

const TARGET = "src/common/protocol.ts";
const { definitions, limits } = JSON.parse(execFileSync("python", ["scripts/schema.py"], { encoding: "utf8" }));

for (const model of Object.values(definitions)) {
  // A title would give every field a type of its own.
  for (const field of Object.values(model.properties ?? {})) delete field.title;
  // The tag has a default in Python, but the server needs it to pick the model.
  if (model.properties?.type) model.required = [...new Set([...(model.required ?? []), "type"])];
}
definitions.JsonValue = { tsType: "unknown" };

const anyOf = ["ClientMessage", "ServerMessage"].map((name) => ({ $ref: `#/$defs/${name}` }));
const types = await compile({ anyOf, $defs: definitions }, "AnyMessage", {
  additionalProperties: false,
  bannerComment: "// Generated from the Python models by `npm run types`. Do not edit.",
  style: { printWidth: 120 },
});
const constants = Object.entries(limits).map(([name, value]) => `export const ${name} = ${value};\n`);
const source = `${types}\n${constants.join("")}`;

if (!process.argv.includes("--check")) {
  writeFileSync(TARGET, source);
} else if (readFileSync(TARGET, "utf8") !== source) {
  console.error(`${TARGET} no longer matches the Python models. Run \`npm run types\` in labextension/.`);
  process.exit(1);
}
