/** Puts the files of a zip archive where Python can import them. */

import { inflateSync } from "fflate";
import type { PyodideAPI } from "pyodide";

export const SITE_PACKAGES = "/lib/python3.14/site-packages";

export interface Member {
  name: string;
  size: number;
  crc: number;
  isDeflated: boolean;
  /** As the archive holds it. */
  packed: Uint8Array;
}

/** Of an archive as Python writes one: without a comment, and under 4 GB. */
export function members(archive: Uint8Array): Member[] {
  const view = new DataView(archive.buffer, archive.byteOffset, archive.length);
  const short = (at: number) => view.getUint16(at, true);
  const long = (at: number) => view.getUint32(at, true);
  const [found, text, end] = [[] as Member[], new TextDecoder(), archive.length - 22];
  if (long(end) !== 0x06054b50) throw new Error("An archive of Python's files is damaged.");
  for (let at = long(end + 16); at < end; ) {
    const [header, nameEnd] = [long(at + 42), at + 46 + short(at + 28)];
    const start = header + 30 + short(header + 26) + short(header + 28);
    found.push({
      name: text.decode(archive.subarray(at + 46, nameEnd)),
      size: long(at + 24),
      crc: long(at + 16),
      isDeflated: short(at + 10) !== 0,
      packed: archive.subarray(start, start + long(at + 20)),
    });
    at = nameEnd + short(at + 30) + short(at + 32);
  }
  return found.filter(({ name }) => !name.endsWith("/"));
}

export const unpack = ({ size, isDeflated, packed }: Member): Uint8Array =>
  isDeflated ? inflateSync(packed, { out: new Uint8Array(size) }) : packed;

/** A file is inflated when it is first read, which most never are. */
export function mount(FS: PyodideAPI["FS"], files: Member[]): void {
  const folders = new Set<string>();
  for (const member of files) {
    const path = `${SITE_PACKAGES}/${member.name}`;
    const folder = path.slice(0, path.lastIndexOf("/"));
    if (!folders.has(folder)) FS.mkdirTree(folder);
    folders.add(folder);
    const stream = FS.open(path, "w");
    let contents: Uint8Array | undefined;
    Object.defineProperties(stream.node, {
      usedBytes: { value: member.size },
      contents: {
        get: () => (contents ??= unpack(member)),
        set: (written) => (contents = written),
      },
    });
    FS.close(stream);
  }
}
