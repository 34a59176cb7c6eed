// Writes the modules of src/generated that the bundle needs: validators, and the list of elements.

import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, dirname, join, sep } from "node:path";
import { fileURLToPath } from "node:url";
import Ajv from "ajv/dist/2020.js";
import standalone from "ajv/dist/standalone/index.js";

export const APP = fileURLToPath(new URL("..", import.meta.url));
export const PACKAGE = join(APP, "../../generators/matchproof");
export const GENERATED = join(APP, "src/generated");

/** Each schema by name. Settings are read only by the command line. */
export function schemas() {
  return readdirSync(PACKAGE, { recursive: true })
    .filter((file) => basename(dirname(file)) === "schemas" && !file.endsWith(".settings.json"))
    .map((file) => [basename(file, ".json"), JSON.parse(readFileSync(join(PACKAGE, file), "utf8"))])
    .sort(([one], [other]) => (one < other ? -1 : 1));
}

function writeLoaders(name, type, paths) {
  const lines = paths.map(([key, path]) => `  "${key}": () => import("${path}"),\n`);
  writeFileSync(join(GENERATED, `${name}.js`), `export default {\n${lines.join("")}};\n`);
  writeFileSync(
    join(GENERATED, `${name}.d.ts`),
    `declare const all: Record<string, () => Promise<{ default: ${type} }>>;\nexport default all;\n`,
  );
}

/** A validator holds its whole schema, and every page loads some. */
const withoutProse = (schema) =>
  JSON.parse(JSON.stringify(schema), (key, value) =>
    ["title", "description"].includes(key) && typeof value === "string" ? undefined : value,
  );

export function generate() {
  mkdirSync(join(GENERATED, "validate"), { recursive: true });
  const validators = schemas().map(([name, schema]) => {
    const ajv = new Ajv({ strict: false, inlineRefs: false, code: { source: true, esm: true } });
    const code = standalone(ajv, ajv.compile(withoutProse(schema)));
    writeFileSync(join(GENERATED, `validate/${name}.js`), code);
    return [name, `./validate/${name}.js`];
  });
  writeLoaders("validators", 'import("ajv").ValidateFunction', validators);
  const elements = readdirSync(join(APP, "src"), { recursive: true })
    .filter((file) => file.endsWith(".element.ts"))
    .sort()
    .map((file) => [
      `matchproof-${basename(file, ".element.ts")}`,
      `../${file.replaceAll(sep, "/")}`,
    ]);
  writeLoaders("elements", "CustomElementConstructor", elements);
}
