// Saves Python's memory once it has made its imports, with NumPy and without, for a Worker to start
// from: `node scripts/snapshots.js`. `verify` compares these files between installs, so nothing of
// this machine or this moment may reach them.

import crypto from "node:crypto";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { zipSync, zlibSync } from "fflate";
import { loadPyodide } from "pyodide";
import create from "pyodide/pyodide.asm.mjs";
import { members, mount, SITE_PACKAGES, unpack } from "../src/worker/archives.ts";
import { isLinked, link, preparing, staticData, toggle } from "../src/worker/snapshot.ts";
import { APP, PACKAGE } from "./generate.js";

const OUT = join(PACKAGE, "publish/assets/runtime");
const STDLIB = join(OUT, ".whole_stdlib.zip");
let restOfStdlib;

function hideThisMachine() {
  process.env.TZ = "UTC";
  Object.defineProperty(process, "platform", { value: "linux" });
  Date.now = () => 1e12;
  performance.now = () => 0;
  crypto.randomFillSync = (view) => view.fill(1);
  Object.defineProperty(globalThis, "navigator", { value: { userAgent: "A browser" } });
  // Whether Node can switch stacks depends on its release. No Worker does so.
  delete WebAssembly.Suspending;
  delete WebAssembly.Suspender;
}

function ownSources() {
  const names = readdirSync(PACKAGE, { recursive: true }).map((name) => name.replaceAll("\\", "/"));
  return names
    .filter((name) => name.endsWith(".py"))
    .sort()
    .map((name) => {
      const packed = readFileSync(join(PACKAGE, name));
      return { name: `matchproof/${name}`, size: packed.length, isDeflated: false, packed };
    });
}

/** Zeroes what Python has freed, which would take up much of the file. Gives where the heap ends. */
function wipe(module) {
  const [end, blocks] = [module._sbrk(0), []];
  for (let size = 2 ** 20; size >= 12; size = Math.floor(size * 0.8)) {
    for (;;) {
      const block = module._malloc(size);
      if (block + size > end) {
        module._free(block);
        break;
      }
      module.HEAPU8.fill(0, block, block + size);
      blocks.push(block);
    }
  }
  for (const block of blocks) module._free(block);
  return module._sbrk(0);
}

/** The archive of the standard library, without the modules that have these names. */
function stdlibWithout(imported) {
  const moduleOf = (name) => name.replace(/(\/__init__)?\.pyc$/, "").replaceAll("/", ".");
  const rest = members(readFileSync(STDLIB)).filter(({ name }) => !imported.has(moduleOf(name)));
  return zipSync(Object.fromEntries(rest.map((one) => [one.name, unpack(one)])), { mtime: 1e12 });
}

/** Importing a library copies its file into memory for good, though it is linked already. */
const emptyIfLinked = (member) =>
  isLinked(member.name)
    ? { ...member, size: 0, isDeflated: false, packed: new Uint8Array() }
    : member;

async function snapshot(sources, numpy) {
  const libraries = (numpy ?? [])
    .filter(({ name }) => isLinked(name))
    .map((member) => [`${SITE_PACKAGES}/${member.name}`, new WebAssembly.Module(unpack(member))]);
  let slots;
  let linkedSlots;
  let initial;
  const pyodide = await loadPyodide({
    _makeSnapshot: true,
    _sysExecutable: "python",
    stdLibURL: STDLIB,
    // The preflight of a study's code hashes text with the same seed.
    env: { PYTHONDONTWRITEBYTECODE: "1", PYTHONHASHSEED: "1" },
    createPyodideModule: preparing(create, async (module) => {
      module.FS.writeFile(
        `${SITE_PACKAGES}/_snapshot.py`,
        readFileSync(join(APP, "scripts/snapshot.py")),
      );
      slots = module.wasmTable.length;
      link(module, libraries);
      linkedSlots = module.wasmTable.length;
      initial = staticData(module).slice();
    }),
  });
  mount(pyodide.FS, [...sources, ...(numpy ?? []).map(emptyIfLinked)]);
  const imported = pyodide.runPython("import _snapshot; _snapshot.import_for_every_game()");
  restOfStdlib ??= stdlibWithout(new Set(imported.split(" ")));
  pyodide.FS.writeFile("/lib/python314.zip", restOfStdlib);
  const idle = pyodide.runPython("id(_snapshot.idle)");
  pyodide.runPython(`_snapshot.finish(${numpy ? "True" : "False"}); del _snapshot`);
  const module = pyodide._module;
  // NumPy imports ctypes, which takes one slot for a moment.
  if (module.wasmTable.length !== linkedSlots + (numpy ? 1 : 0)) {
    throw new Error("An import loaded a compiled library. Add it to isLinked, in snapshot.ts.");
  }
  const end = wipe(module);
  const whole = pyodide.makeMemorySnapshot();
  const header = whole.subarray(0, whole.length - module.HEAPU8.length);
  // The stack lies between the static data and the heap, and holds nothing between calls.
  const heap = module.stackSave();
  toggle(module, initial);
  const parts = [
    Buffer.from(Uint32Array.of(slots, linkedSlots, header.length, heap, end, idle).buffer),
    header,
    module.HEAPU8.subarray(0, initial.byteLength),
    module.HEAPU8.subarray(heap, end),
  ];
  // Node's own zlib gives other bytes on other processors.
  return zlibSync(Buffer.concat(parts), { mem: 8 });
}

// Node would print the line that threw, which in Pyodide is a megabyte long.
process.on("uncaughtException", (error) => {
  console.error(error.stack ?? error);
  process.exit(1);
});
hideThisMachine();
const sources = ownSources();
const [numpy, common] = ["numpy.zip", ".common.zip"].map((name) =>
  members(readFileSync(join(OUT, name))),
);
writeFileSync(join(OUT, "python.bin"), await snapshot(sources));
writeFileSync(join(OUT, "python-numpy.bin"), await snapshot([...sources, ...common], numpy));
writeFileSync(join(OUT, "python_stdlib.zip"), restOfStdlib);
