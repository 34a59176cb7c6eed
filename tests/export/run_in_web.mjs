// Runs each job's model in onnxruntime-web's plain WASM build, the one that sites ship.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";

const dist = process.argv[2];
const ort = await import(pathToFileURL(join(dist, "ort.wasm.min.mjs")));
ort.env.wasm.numThreads = 1;
ort.env.wasm.wasmBinary = readFileSync(join(dist, "ort-wasm-simd-threaded.wasm"));

async function run({ path, feeds, output }) {
  const session = await ort.InferenceSession.create(readFileSync(path), { logSeverityLevel: 4 });
  const tensors = Object.entries(feeds).map(([name, { data, shape }]) => [
    name,
    new ort.Tensor("float32", data, shape),
  ]);
  const results = await session.run(Object.fromEntries(tensors));
  return Array.from(results[output].data, Number);
}

const answers = [];
for (const job of JSON.parse(readFileSync(0, "utf8"))) {
  answers.push(await run(job).catch((error) => String(error)));
}
console.log(JSON.stringify(answers));
