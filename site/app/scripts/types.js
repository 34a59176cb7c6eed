// Writes a module of TypeScript types for each JSON Schema.

import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { compile } from "json-schema-to-typescript";
import { GENERATED, generate, schemas } from "./generate.js";

generate();
for (const [name, schema] of schemas()) {
  // TypeScript has a Record of its own.
  const title =
    name === "record" ? "MatchRecord" : name.replace(/(?:^|[._])(.)/g, (_, at) => at.toUpperCase());
  const options = { format: false, ignoreMinAndMaxItems: true };
  const types = await compile({ ...schema, title }, title, options);
  writeFileSync(join(GENERATED, `${name}.ts`), types.replace(/\bRecord\b(?!<)/g, "MatchRecord"));
}
