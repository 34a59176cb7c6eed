// Bundles the app into the package's assets. hatch_build.py adds the runtimes beside it.

import { mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { build } from "esbuild";
import { APP, generate, PACKAGE } from "./generate.js";

const outdir = join(PACKAGE, "publish/assets");

generate();
const { outputFiles } = await build({
  absWorkingDir: APP,
  entryPoints: ["src/app.ts", "src/embed.ts", "src/worker/*.worker.ts"],
  entryNames: "[name]",
  // Every script lies in one folder, so that each can find the site's root from its own URL.
  chunkNames: "[name]-[hash]",
  outdir,
  bundle: true,
  // Verification compares these files between installs, wherever their packages lay.
  preserveSymlinks: true,
  splitting: true,
  minify: true,
  format: "esm",
  target: "es2022",
  write: false,
});
for (const { path, contents } of outputFiles) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, contents);
}
const written = new Set(outputFiles.map((file) => file.path));
for (const path of readdirSync(outdir).map((file) => join(outdir, file))) {
  if (path.endsWith(".js") && !written.has(path)) rmSync(path);
}
