/** Starts Pyodide, and drives the calls of matchproof/browser/bridge.py. */

import type { PyodideAPI } from "pyodide";
import type { PyCallable, PyProxy } from "pyodide/ffi";
import { inflate, inflateToPour } from "../data/binary";
import { plainly, reason, requireFile, siteUrl } from "../data/files";
import { outsideFiles } from "../data/outside";
import { isBarred, type Provision } from "../data/study";
import type { Protocol } from "../generated/protocol";
import { members, mount, SITE_PACKAGES } from "./archives";
import { wordCrash } from "./crash";
import { loadMujoco } from "./mujoco";
import { type Create, isLinked, type Libraries, restore, unify } from "./snapshot";

/** Something that Python may ask for. It takes Python's arguments, then any bytes. */
// biome-ignore lint/suspicious/noExplicitAny: Python chooses the arguments
type Service = (...given: any[]) => unknown;
export type Services = Record<string, Service>;

export interface Listeners {
  progress(label: string, done: number, total: number): void;
  schemaProblem(name: string, json: string): string | undefined;
}

const RUNTIME = "matchproof/runtime";
const NUMPY = `${RUNTIME}/numpy.zip`;
const PROJECT = "/project";

async function compileLibraries(numpy?: Uint8Array): Promise<Libraries> {
  const linked = (numpy ? members(numpy) : []).filter(({ name }) => isLinked(name));
  return Promise.all(
    linked.map(async ({ name, packed }) => [
      `${SITE_PACKAGES}/${name}`,
      await WebAssembly.compile(await inflate(packed, "deflate-raw")),
    ]),
  );
}

/** With `numpy`, it comes with NumPy imported. */
async function startPyodide(numpy?: Promise<Uint8Array>): Promise<PyodideAPI> {
  const script = (name: string) => import(siteUrl(`${RUNTIME}/${name}`).href);
  const [loader, engine] = [script("pyodide.js"), script("pyodide.asm.js")];
  const parts = Promise.all([
    requireFile(`${RUNTIME}/${numpy ? "python-numpy" : "python"}.bin`).then(inflateToPour),
    Promise.resolve(numpy).then(compileLibraries),
  ]);
  const create: Create = async (settings) => (await engine).default(settings);
  const instantiate = WebAssembly.instantiateStreaming;
  return new Promise((resolve, reject) => {
    // Pyodide insists on a content type that some hosts do not send, and hangs if this fails.
    WebAssembly.instantiateStreaming = async (source, imports) => {
      try {
        const headers = { "Content-Type": "application/wasm" };
        const made = await instantiate(new Response((await source).body, { headers }), imports);
        unify(made.instance, made.instance.exports.__indirect_function_table as WebAssembly.Table);
        return made;
      } catch (error) {
        reject(error);
        throw error;
      }
    };
    Promise.all([
      loader.then(({ loadPyodide }) => restore(loadPyodide, create, siteUrl(RUNTIME).href, parts)),
      engine,
      parts,
    ]).then(([pyodide]) => resolve(pyodide), reject);
  });
}

export class Python {
  #numpy?: Promise<void>;

  private constructor(
    private readonly pyodide: PyodideAPI,
    private readonly begin: (name: string, json: string) => PyProxy,
  ) {}

  static async start(protocol: Protocol, provision: Provision, listeners: Listeners) {
    const players = protocol.players.filter(({ name }) => !isBarred(provision, name));
    const code = provision.objection
      ? []
      : outsideFiles({ ...protocol, players }, { models: false });
    const read = (files: [string, string][]) =>
      Promise.all(
        files.map(async ([path, hash]) => [path, await requireFile(path, hash)] as const),
      );
    const fetchingNumpy = provision.numpy ? requireFile(NUMPY) : undefined;
    const [pyodide, archives, sources, installMujoco, numpy] = await Promise.all([
      startPyodide(fetchingNumpy).catch((cause) => {
        const fault = `Python could not start: a file of ${RUNTIME} is missing, damaged or out of reach.`;
        throw plainly(`${fault} Check your connection, and try again.`, cause);
      }),
      read(Object.entries(provision.archives)),
      read(code),
      provision.mujoco ? loadMujoco() : undefined,
      fetchingNumpy,
    ]);
    const files = archives.flatMap(([, archive]) => members(archive));
    mount(pyodide.FS, files);
    const sums = Object.fromEntries(
      files.map(({ name, crc }) => [`${SITE_PACKAGES}/${name}`, crc]),
    );
    pyodide.pyimport("_snapshot").resume(JSON.stringify(sums));
    pyodide.FS.mkdirTree(PROJECT);
    pyodide.FS.chdir(PROJECT);
    for (const [path, source] of sources) {
      pyodide.FS.mkdirTree(`${PROJECT}/${path}`.replace(/\/[^/]*$/, ""));
      pyodide.FS.writeFile(`${PROJECT}/${path}`, source);
    }
    const Visit: PyCallable = pyodide.pyimport("matchproof.browser.visit").Visit;
    const Call: PyCallable = pyodide.pyimport("matchproof.browser.bridge").Call;
    const { progress, schemaProblem } = listeners;
    const visit = Visit(JSON.stringify(protocol), PROJECT, progress, schemaProblem);
    const python = new Python(pyodide, (name, json) => Call(visit, name, json));
    if (numpy) await python.addNumpy(numpy);
    installMujoco?.(pyodide);
    return python;
  }

  addNumpy(fetched?: Uint8Array): Promise<void> {
    this.#numpy ??= Promise.resolve(fetched ?? requireFile(NUMPY)).then((data) => {
      mount(this.pyodide.FS, members(data));
      this.pyodide.pyimport("_snapshot").forget_folders();
    });
    return this.#numpy;
  }

  call<Value>(name: string, given: unknown[], services: Services): Promise<Value> {
    return this.#drive<Value>(name, given, services).catch(wordCrash);
  }

  async #drive<Value>(name: string, given: unknown[], services: Services): Promise<Value> {
    const call = this.begin(name, JSON.stringify(given));
    const [resume, fail] = [call.resume, call.fail];
    try {
      let request: string = resume();
      for (;;) {
        const [service, ...details] = JSON.parse(request);
        if (service === "return") return details[0];
        if (service === "raise") throw new Error(details[0]);
        const held: PyProxy = call.data;
        const data: Uint8Array = held.toJs();
        held.destroy();
        request = await serve(services[service] as Service, [...details, data]).then(
          (reply) => resume(reply),
          (error) => fail(reason(error)),
        );
      }
    } finally {
      for (const proxy of [resume, fail, call]) proxy.destroy();
    }
  }
}

async function serve(service: Service, request: unknown[]): Promise<ArrayBufferView | undefined> {
  const reply = await service(...request);
  if (reply === undefined) return undefined;
  return ArrayBuffer.isView(reply) ? reply : new TextEncoder().encode(String(reply));
}
