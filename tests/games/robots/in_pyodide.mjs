// Runs probes.py on a site's own Pyodide and MuJoCo: `node in_pyodide.mjs RUNTIME MOUNTS`.
// MOUNTS is JSON: the folders that Pyodide sees, by where it sees them.

import { inflateSync } from "node:zlib";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";

// Node would print the line that threw, which in Pyodide is a megabyte long.
process.on("uncaughtException", (error) => {
  console.error(error.message);
  process.exit(1);
});

const [runtime, mounts] = [process.argv[2], JSON.parse(process.argv[3])];
const script = (name) => import(pathToFileURL(join(runtime, name)));
const read = (name) => new Uint8Array(readFileSync(join(runtime, name)));

const pyodide = await (await script("pyodide.js")).loadPyodide({
  indexURL: runtime,
  stdLibURL: join(runtime, ".whole_stdlib.zip"),
  createPyodideModule: (await script("pyodide.asm.js")).default,
  env: { PYTHONDONTWRITEBYTECODE: "1" },
});
const mujoco = await (await script("mujoco.js")).default({ wasmBinary: inflateSync(read("mujoco.bin")) });
pyodide.unpackArchive(read("numpy.zip"), "zip", { extractDir: "/numpy" });
for (const [place, root] of Object.entries(mounts)) pyodide.mountNodeFS(place, root);
pyodide.FS.chdir("/project");
pyodide.runPython("import sys; sys.path += ['/numpy', '/source', '/tests', '/packages']");
pyodide.pyimport("matchproof.browser.stub_modules").install();
pyodide
  .pyimport("matchproof.browser.mujoco_wasm")
  .install(mujoco, readFileSync(join(runtime, "mujoco.json"), "utf8"));
pyodide.pyimport("probes").main();
