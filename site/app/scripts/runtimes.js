// Lays out Pyodide, onnxruntime-web and NumPy: `node scripts/runtimes.js NUMPY_WHEEL`.

import { copyFileSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { loadPyodide } from "pyodide";
import { APP, PACKAGE } from "./generate.js";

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

function notice(name) {
  const folder = join(MODULES, name);
  const { version, license, repository } = JSON.parse(read(join(folder, "package.json")));
  const texts = readdirSync(folder).filter((file) => /^licen[cs]e/i.test(file));
  const heading = `${name} ${version}, ${license}. Source: ${repository.url ?? repository}`;
  return [heading, ...texts.map((file) => read(join(folder, file)))].join("\n\n");
}

mkdirSync(OUT, { recursive: true });
for (const [name, source] of Object.entries(COPIES)) {
  copyFileSync(join(MODULES, source), join(OUT, name));
}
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

const shipped = Object.keys(JSON.parse(read(join(APP, "package.json"))).dependencies);
const inside = "Pyodide holds CPython (PSF-2.0). NumPy's licences (BSD-3-Clause) are in numpy.zip.";
writeFileSync(join(OUT, "NOTICES.txt"), [inside, ...shipped.map(notice)].join("\n\n----\n\n"));
