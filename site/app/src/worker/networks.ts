/** Runs models with onnxruntime-web, on one thread, as players/runtime.py does natively. */

import type * as Ort from "onnxruntime-web";
import { inflate } from "../data/binary";
import { type Bytes, hash, plainly, requireFile, siteUrl } from "../data/files";
import type { ModelEntry, Tensor } from "../generated/protocol";

type Plain = new (values: Float32Array) => Ort.Tensor.DataType;
const ARRAYS: Record<string, Plain | undefined> = {
  float16: (globalThis as { Float16Array?: Plain }).Float16Array,
  float64: Float64Array,
  int32: Int32Array,
  int16: Int16Array,
  int8: Int8Array,
  uint32: Uint32Array,
  uint16: Uint16Array,
  uint8: Uint8Array,
};

const size = ({ shape }: Tensor) => Math.abs(shape.reduce((all, side) => all * side, 1));

async function loadOrt(): Promise<typeof Ort> {
  const [ort, binary] = await Promise.all([
    import(siteUrl("matchproof/runtime/ort.js").href).catch((cause) => {
      throw plainly(
        "The models' runtime did not load. Check your connection, and try again.",
        cause,
      );
    }) as Promise<typeof Ort>,
    requireFile("matchproof/runtime/ort.bin").then((packed) =>
      inflate(packed).catch((cause) => {
        throw plainly("matchproof/runtime/ort.bin is damaged. Try again.", cause);
      }),
    ),
  ]);
  Object.assign(ort.env.wasm, { wasmBinary: binary, numThreads: 1 });
  ort.env.logLevel = "fatal";
  // The runtime starts with its first session, even one that fails for want of a model.
  await ort.InferenceSession.create(new Uint8Array(0), { logSeverityLevel: 4 }).catch((cause) => {
    if (!String(cause).includes("no available backend")) return;
    throw plainly("The models' runtime could not start. Close other tabs, and try again.", cause);
  });
  return ort;
}

function describe(tensors: readonly Ort.InferenceSession.ValueMetadata[]): Tensor[] {
  return tensors.map((tensor) => ({
    name: tensor.name,
    dtype: tensor.isTensor ? tensor.type : "other",
    shape: tensor.isTensor
      ? tensor.shape.map((side) => (typeof side === "number" ? side : -1))
      : [],
  }));
}

function convert(values: Float32Array, dtype: string): Ort.Tensor.DataType {
  if (dtype === "int64") return BigInt64Array.from(values, (value) => BigInt(Math.trunc(value)));
  if (dtype === "uint64") return BigUint64Array.from(values, (value) => BigInt(Math.trunc(value)));
  if (dtype === "bool") return Uint8Array.from(values, (value) => Number(value !== 0));
  const Typed = ARRAYS[dtype];
  return Typed ? new Typed(values) : values;
}

/** The same stretch of each of `count` rows. */
function columns(rows: Float32Array, count: number, offset: number, width: number): Float32Array {
  const stride = rows.length / count;
  if (width === stride) return rows;
  const part = new Float32Array(count * width);
  for (let row = 0; row < count; row++) {
    part.set(rows.subarray(row * stride + offset, row * stride + offset + width), row * width);
  }
  return part;
}

interface Network {
  session: Ort.InferenceSession;
  model: ModelEntry;
  outputs: string[];
}

export class Networks {
  #loading?: Promise<typeof Ort>;
  #ort!: typeof Ort;
  #own = new Map<string, Bytes>();
  #sessions = new Map<string, Ort.InferenceSession>();
  #bound: Network[] = [];
  #turn: Promise<unknown> = Promise.resolve();

  async start(): Promise<void> {
    this.#loading ??= loadOrt();
    this.#ort = await this.#loading;
  }

  /** Shows that the Worker is not lost in thought. */
  answer(): void {}

  /** Keeps a visitor's own file, and gives its hash. */
  hold(data: Bytes): string {
    const digest = hash(data);
    this.#own.set(digest, data);
    return digest;
  }

  /** Gives the model's inputs and outputs, as JSON. */
  async load(path: string, digest: string): Promise<string> {
    let session = this.#sessions.get(digest);
    if (!session) {
      const reading = this.#own.get(digest) ?? requireFile(path, digest);
      const [data] = await Promise.all([reading, this.start()]);
      try {
        session = await this.#ort.InferenceSession.create(data, { logSeverityLevel: 4 });
      } catch (cause) {
        const fault = `${path} is not a self-contained ONNX model that loads here.`;
        throw plainly(
          `${fault} matchproof export makes one, or says what stands in the way.`,
          cause,
        );
      }
      this.#sessions.set(digest, session);
    }
    return JSON.stringify([describe(session.inputMetadata), describe(session.outputMetadata)]);
  }

  /** Gives a handle for `infer`. */
  attach(digest: string, entry: string): number {
    const session = this.#sessions.get(digest) as Ort.InferenceSession;
    const model: ModelEntry = JSON.parse(entry);
    // Without that array, the runtime would hand over the bits of each number as an integer.
    const halved = [...model.inputs, ...model.outputs].some(({ dtype }) => dtype === "float16");
    if (halved && !ARRAYS.float16) {
      throw new Error(`${model.file} uses float16, which this browser lacks. Use a newer one.`);
    }
    return this.#bound.push({ session, model, outputs: model.outputs.map(({ name }) => name) }) - 1;
  }

  /**
   * `data` has `size` numbers of rows, then the memories. Gives every row's outputs, then every
   * row's next memory. `counts` are the sizes of the batches. The runtime takes one call at a time.
   */
  infer(handle: number, counts: number[], size: number, data: Bytes): Promise<Float32Array> {
    const [network, numbers] = [this.#bound[handle] as Network, new Float32Array(data.buffer)];
    const run = () =>
      this.#inferAll(network, numbers.subarray(0, size), numbers.subarray(size), counts);
    const answer = this.#turn.then(run, run);
    this.#turn = answer;
    return answer;
  }

  async #inferAll(network: Network, rows: Float32Array, memory: Float32Array, counts: number[]) {
    const count = counts.reduce((all, some) => all + some, 0);
    const [policy, ...following] = network.model.outputs as [Tensor, ...Tensor[]];
    const [width, kept] = [size(policy), memory.length / count];
    const answer = new Float32Array(count * (width + kept));
    let first = 0;
    for (const batch of network.model.batched ? counts : new Array<number>(count).fill(1)) {
      const own = (all: Float32Array) =>
        all.subarray((first * all.length) / count, ((first + batch) * all.length) / count);
      const given = await this.#run(network, own(rows), own(memory), batch);
      answer.set(given(policy), first * width);
      let start = count * width + first * kept;
      for (const tensor of following) {
        const [values, part] = [given(tensor), size(tensor)];
        for (let row = 0; row < batch; row++) {
          answer.set(values.subarray(row * part, (row + 1) * part), start + row * kept);
        }
        start += part;
      }
      first += batch;
    }
    return answer;
  }

  async #run(network: Network, rows: Float32Array, memory: Float32Array, count: number) {
    const feeds: Record<string, Ort.Tensor> = {};
    for (const input of network.model.inputs) {
      const source = input.source === "memory" ? memory : rows;
      const shape = input.shape.map((side) => (side < 0 ? count : side));
      const numbers =
        input.source === "zeros" || input.source === "ones"
          ? new Float32Array(size({ ...input, shape })).fill(Number(input.source === "ones"))
          : columns(source, count, input.offset, size(input));
      const values = convert(numbers, input.dtype);
      feeds[input.name] = new this.#ort.Tensor(input.dtype as Ort.Tensor.Type, values, shape);
    }
    const results = await network.session.run(feeds, network.outputs).catch((cause) => {
      throw plainly("its graph cannot be run on this position", cause);
    });
    return (tensor: Tensor): Float32Array => {
      const data = results[tensor.name]?.data as ArrayLike<number | bigint>;
      if (data.length !== count * size(tensor)) {
        throw new Error(`${tensor.name} has ${data.length} numbers, not ${count * size(tensor)}`);
      }
      return data instanceof Float32Array ? data : Float32Array.from(data, Number);
    };
  }
}
