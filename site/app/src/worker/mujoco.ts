/** MuJoCo's WebAssembly build, which a Worker loads only for a game that needs it. */

import type { PyodideAPI } from "pyodide";
import { inflate } from "../data/binary";
import { plainly, requireFile, siteUrl } from "../data/files";

const PLACE = "matchproof/runtime/mujoco";

/** Gives the function that has Python's `import mujoco` find it. That needs NumPy. */
export async function loadMujoco(): Promise<(pyodide: PyodideAPI) => void> {
  try {
    const [script, wasmBinary, layout] = await Promise.all([
      import(siteUrl(`${PLACE}.js`).href),
      requireFile(`${PLACE}.bin`).then(inflate),
      requireFile(`${PLACE}.json`),
    ]);
    const engine = await script.default({ wasmBinary });
    return (pyodide) =>
      pyodide
        .pyimport("matchproof.browser.mujoco_wasm")
        .install(engine, new TextDecoder().decode(layout));
  } catch (cause) {
    const fault = `MuJoCo could not start: ${PLACE}.bin, or a file beside it, is missing, damaged or out of reach.`;
    throw plainly(`${fault} Check your connection, and try again.`, cause);
  }
}
