// Lays out Pyodide, onnxruntime-web, MuJoCo and NumPy:
// `node scripts/runtimes.js NUMPY_WHEEL ORT_NOTICES`.

import { copyFileSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { deflateSync } from "node:zlib";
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
  "ort.wasm": "onnxruntime-web/dist/ort-wasm-simd-threaded.wasm",
};
const read = (path) => readFileSync(path, "utf8");

mkdirSync(OUT, { recursive: true });
for (const [name, source] of Object.entries(COPIES)) {
  copyFileSync(join(MODULES, source), join(OUT, name));
}
writeFileSync(join(OUT, "mujoco.js"), withoutEval(read(join(MODULES, "@mujoco/mujoco/mujoco.js"))));
// Compressed here, so that it adds less to a site's size and no host has to compress it.
const engine = readFileSync(join(MODULES, "@mujoco/mujoco/mujoco.wasm"));
writeFileSync(join(OUT, "mujoco.bin"), deflateSync(engine, { level: 9 }));
const { info } = JSON.parse(read(join(MODULES, "pyodide/pyodide-lock.json")));
writeFileSync(join(OUT, "pyodide-lock.json"), JSON.stringify({ info, packages: {} }));

const pyodide = await loadPyodide();
pyodide.runPython(read(join(APP, "scripts/precompile.py")));
// The standard library loses its docstrings. NumPy reads its own as it loads.
for (const [name, source, optimize] of [
  ["python_stdlib.zip", join(MODULES, "pyodide/python_stdlib.zip"), 2],
  ["numpy.zip", process.argv[2], 0],
]) {
  pyodide.FS.writeFile("/source.zip", readFileSync(source));
  pyodide.runPython(`precompile("/source.zip", "/compiled.zip", ${optimize})`);
  writeFileSync(join(OUT, name), pyodide.FS.readFile("/compiled.zip"));
}

writeFileSync(join(OUT, "NOTICES.txt"), notices(process.argv[3]));
