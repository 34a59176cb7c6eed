/**
 * Starts Pyodide from a copy of its memory, which scripts/snapshots.js took once Python had made
 * its imports. The copy holds addresses in the function table and in NumPy's compiled libraries,
 * so that script and a Worker both link those libraries here, in one order, before Python runs.
 */

import type { loadPyodide, PyodideAPI } from "pyodide";
import type { Pour } from "../data/binary";

type Options = NonNullable<Parameters<typeof loadPyodide>[0]>;
export type Create = NonNullable<Options["createPyodideModule"]>;
export type Libraries = [path: string, code: WebAssembly.Module][];

/** What is used here of Emscripten's module, which Pyodide does not declare. */
interface Emscripten {
  API: { restoreSnapshot(memory: Uint8Array): unknown };
  HEAPU8: Uint8Array;
  HEAP32: Int32Array;
  wasmTable: WebAssembly.Table;
  preloadedWasm: Record<string, unknown>;
  loadWebAssemblyModule(
    code: WebAssembly.Module,
    flags: object,
    path: string,
    scope: object,
  ): unknown;
  addFunction(work: (...given: number[]) => number, signature: string): number;
  addRunDependency(name: string): void;
  removeRunDependency(name: string): void;
  _PyObject_CallNoArgs(address: number): number;
  growMemory(bytes: number): void;
  _emscripten_stack_init(): void;
  _emscripten_stack_get_end(): number;
}

/** Those that `import numpy.random` loads. Python loads any other itself, when it is imported. */
export const isLinked = (name: string): boolean =>
  /^numpy\/(_core\/_multiarray_umath|linalg\/_umath_linalg|random\/\w+)\..*\.so$/.test(name);

/**
 * Emscripten gives an exported function a new slot unless it finds that very object in the table.
 * WebKit makes one object for the export and another for the slot, which would shift addresses.
 * Both are named by the function's number, so this puts the export in the slots from `first` on.
 */
export function unify({ exports }: WebAssembly.Instance, table: WebAssembly.Table, first = 0) {
  const functions = Object.values(exports).filter((value) => typeof value === "function");
  const byNumber = new Map(functions.map((exported) => [exported.name, exported]));
  for (let slot = first; slot < table.length; slot++) {
    const held = table.get(slot);
    const exported = byNumber.get(held?.name);
    if (exported && exported !== held) table.set(slot, exported);
  }
}

export function link(module: Emscripten, libraries: Libraries): void {
  const { Instance } = WebAssembly;
  for (const [at, [path, code]] of libraries.entries()) {
    const first = module.wasmTable.length;
    WebAssembly.Instance = class extends Instance {
      constructor(...given: ConstructorParameters<typeof Instance>) {
        super(...given);
        WebAssembly.Instance = Instance;
        unify(this, module.wasmTable, first);
      }
    };
    // The search for undefined symbols goes through those of every library, so the last will do.
    const flags = { nodelete: true, allowUndefined: at < libraries.length - 1 };
    module.preloadedWasm[path] = module.loadWebAssemblyModule(code, flags, path, {});
  }
}

/** The constants and variables that the module brings along. */
export function staticData(module: Emscripten): Int32Array {
  module._emscripten_stack_init();
  return module.HEAP32.subarray(0, module._emscripten_stack_get_end() / 4);
}

/** Turns into zeros what the memory shares with `initial`, so that it compresses; or back. */
export function toggle({ HEAP32: words }: Emscripten, initial: Int32Array): void {
  for (let at = 0; at < initial.length; at++) (words[at] as number) ^= initial[at] as number;
}

/** Has `prepare` settle after the module is compiled, and before any of its code runs. */
export function preparing(create: Create, prepare: (module: Emscripten) => Promise<void>): Create {
  return (settings) =>
    new Promise((resolve, reject) => {
      const wait = (module: Emscripten) => {
        module.addRunDependency("prepare");
        // Emscripten's own preparations come first.
        Promise.resolve(module)
          .then(prepare)
          .then(() => module.removeRunDependency("prepare"), reject);
      };
      const preRun = [...settings.preRun, wait as never];
      create(Object.assign(settings, { preRun })).then(resolve, reject);
    });
}

/** The numbers that a snapshot begins with. Pyodide's header, the static data and the heap follow. */
type Sizes = [
  slots: number,
  linkedSlots: number,
  header: number,
  heap: number,
  heapEnd: number,
  idle: number,
];
const SIZES_BYTES = 24;

export function restore(
  load: typeof loadPyodide,
  create: Create,
  indexURL: string,
  parts: Promise<[snapshot: Pour, libraries: Libraries]>,
): Promise<PyodideAPI> {
  const createPyodideModule = preparing(create, async (module) => {
    const [pour, libraries] = await parts;
    const sizes = new Uint32Array(pour(new Uint8Array(SIZES_BYTES)).buffer);
    const [slots, linkedSlots, header, heap, heapEnd, idle] = [...sizes] as Sizes;
    if (module.wasmTable.length < slots) addTrampoline(module);
    link(module, libraries);
    if (module.wasmTable.length !== linkedSlots) throw new Error("The snapshot does not fit.");
    const initial = staticData(module).slice();
    const { restoreSnapshot } = module.API;
    module.API.restoreSnapshot = () => {
      if (module.HEAPU8.length < heapEnd) module.growMemory(heapEnd);
      const settings = restoreSnapshot(pour(new Uint8Array(header)));
      pour(module.HEAPU8.subarray(0, initial.byteLength));
      toggle(module, initial);
      pour(module.HEAPU8.subarray(heap, heapEnd));
      // V8 optimises Python's main loop at once, and bets on each function pointer that it has seen
      // called. Every lost bet has it compile that loop again. This function calls through none.
      module._PyObject_CallNoArgs(idle);
      return settings;
    };
  });
  // Given the snapshot itself, Pyodide would wait for it before compiling.
  return load({ indexURL, createPyodideModule, _loadSnapshot: new Uint8Array() });
}

/**
 * CPython calls C functions through a helper that needs WebAssembly's garbage collection. In a
 * browser without it, such as Safari before 18.2, this takes the helper's place in the table.
 */
function addTrampoline(module: Emscripten): void {
  module.addFunction((succeeded = 0, callee = 0, ...given) => {
    module.HEAP32[succeeded >>> 2] = 1;
    return module.wasmTable.get(callee)(...given);
  }, "iiiiii");
}
