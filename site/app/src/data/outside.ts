import type { Protocol } from "../generated/protocol";

/** Each model and source file that a protocol names, as its path from the root and its hash. */
export function outsideFiles(protocol: Protocol, { models = true } = {}): [string, string][] {
  const files = { ...protocol.game.sources, ...protocol.sources };
  for (const { path, model, code } of protocol.players) {
    Object.assign(files, path && model ? { [path]: model.sha256 } : code?.sources);
  }
  return Object.entries(files).filter(([path]) => models || path.endsWith(".py"));
}
