import type { Protocol } from "../generated/protocol";

/** Each model and source file that a protocol names, as its path from the root and its hash. */
export function outsideFiles(protocol: Protocol, { models = true } = {}): [string, string][] {
  const files = { ...protocol.game.sources, ...protocol.sources };
  for (const { path, model, code, files: read } of protocol.players) {
    Object.assign(files, read, code?.sources, models && path && model && { [path]: model.sha256 });
  }
  return Object.entries(files).filter(([path]) => models || !path.startsWith("evidence/"));
}
