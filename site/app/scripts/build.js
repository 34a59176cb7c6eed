// Bundles the app into the package's assets. hatch_build.py adds the runtimes beside it.

import { mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { build } from "esbuild";
import { APP, generate, PACKAGE } from "./generate.js";

const outdir = join(PACKAGE, "publish/assets");

generate();
const shared = {
  absWorkingDir: APP,
  outdir,
  bundle: true,
  // Verification compares these files between installs, wherever their packages lay.
  preserveSymlinks: true,
  minify: true,
  target: "es2022",
  loader: { ".ttf": "base64" },
  // jsPDF loads these only to draw HTML, which no page asks of it.
  external: ["canvg", "dompurify", "html2canvas"],
};
const modules = await build({
  ...shared,
  entryPoints: ["src/app.ts", "src/embed.ts", "src/worker/*.worker.ts"],
  entryNames: "[name]",
  // Every script lies in one folder, so that each can find the site's root from its own URL.
  chunkNames: "[name]-[hash]",
  splitting: true,
  format: "esm",
  write: false,
});
// A page that is opened from a disk may load no modules.
const plain = await build({
  ...shared,
  entryPoints: { bundle: "src/bundle.ts", three: "src/robot/three.entry.ts" },
  format: "iife",
  banner: { js: '"use strict";{const ownAddress=document.currentScript.src;' },
  footer: { js: "}" },
  define: { "import.meta.url": "ownAddress" },
  write: false,
});
const outputFiles = [...modules.outputFiles, ...plain.outputFiles];
for (const { path, contents } of outputFiles) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, contents);
}
const written = new Set(outputFiles.map((file) => file.path));
for (const path of readdirSync(outdir).map((file) => join(outdir, file))) {
  if (path.endsWith(".js") && !written.has(path)) rmSync(path);
}
