// Lays out Pyodide, onnxruntime-web, MuJoCo and NumPy:
// `node scripts/runtimes.js NUMPY_WHEEL ORT_NOTICES COMMON_WHEEL...`.

import { copyFileSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { strFromU8, unzipSync, zipSync, zlibSync } from "fflate";
import { loadPyodide } from "pyodide";
import { APP, PACKAGE } from "./generate.js";
import { notices } from "./notices.js";
import { withoutEval } from "./without-eval.js";

const MODULES = join(APP, "node_modules");
const OUT = join(PACKAGE, "publish/assets/runtime");
// Some hosts do not know that .mjs is JavaScript.
const COPIES = {
  "pyodide.js": "pyodide/pyodide.mjs",
  "pyodide.asm.js": "pyodide/pyodide.asm.mjs",
  "pyodide.asm.wasm": "pyodide/pyodide.asm.wasm",
  "ort.js": "onnxruntime-web/dist/ort.wasm.bundle.min.mjs",
};
// Compressed here, so that they add less to a site's size and no host has to compress them.
const PACKED = {
  "mujoco.bin": "@mujoco/mujoco/mujoco.wasm",
  "ort.bin": "onnxruntime-web/dist/ort-wasm-simd-threaded.wasm",
};
const read = (path) => readFileSync(path, "utf8");
const isLicence = (name) => /\.dist-info\/licenses\/./.test(name);
const isSourceOrLicence = ({ name }) => name.endsWith(".py") || isLicence(name);

rmSync(OUT, { recursive: true, force: true });
mkdirSync(OUT, { recursive: true });
for (const [name, source] of Object.entries(COPIES)) {
  copyFileSync(join(MODULES, source), join(OUT, name));
}
writeFileSync(join(OUT, "mujoco.js"), withoutEval(read(join(MODULES, "@mujoco/mujoco/mujoco.js"))));
for (const [name, source] of Object.entries(PACKED)) {
  // Node's own zlib gives other bytes on other processors.
  writeFileSync(join(OUT, name), zlibSync(readFileSync(join(MODULES, source)), { mem: 8 }));
}
const { info } = JSON.parse(read(join(MODULES, "pyodide/pyodide-lock.json")));
writeFileSync(join(OUT, "pyodide-lock.json"), JSON.stringify({ info, packages: {} }));

const pyodide = await loadPyodide();
pyodide.runPython(read(join(APP, "scripts/precompile.py")));
// Of the standard library, snapshots.js gives sites the part that the snapshots do not hold.
for (const [name, source] of [
  [".whole_stdlib.zip", join(MODULES, "pyodide/python_stdlib.zip")],
  ["numpy.zip", process.argv[2]],
]) {
  pyodide.FS.writeFile("/source.zip", readFileSync(source));
  pyodide.runPython(`precompile("/source.zip", "/compiled.zip")`);
  writeFileSync(join(OUT, name), pyodide.FS.readFile("/compiled.zip"));
}
const common = {};
for (const wheel of process.argv.slice(4)) {
  Object.assign(common, unzipSync(readFileSync(wheel), { filter: isSourceOrLicence }));
  pyodide.FS.writeFile("/source.zip", readFileSync(wheel));
  pyodide.runPython(`add_bytecode("/source.zip", "/bytecode.zip")`);
}
writeFileSync(join(OUT, "../bytecode.zip"), pyodide.FS.readFile("/bytecode.zip"));
writeFileSync(join(OUT, ".common.zip"), zipSync(common, { mtime: 1e12 }));

const licences = Object.keys(common)
  .filter(isLicence)
  .map((name) => `${name}\n\n${strFromU8(common[name])}`);
writeFileSync(join(OUT, "NOTICES.txt"), notices(process.argv[3], licences));
