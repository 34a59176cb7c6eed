/** Bytes as base64, for JSON, and out of compressed streams. */

const CHARACTERS_AT_ONCE = 8192;

export function toBase64(bytes: Uint8Array): string {
  let text = "";
  for (let at = 0; at < bytes.length; at += CHARACTERS_AT_ONCE) {
    text += Reflect.apply(String.fromCharCode, null, bytes.subarray(at, at + CHARACTERS_AT_ONCE));
  }
  return btoa(text);
}

function inflating(packed: Uint8Array, format: CompressionFormat) {
  const whole = new ReadableStream({
    start(stream) {
      stream.enqueue(packed);
      stream.close();
    },
  });
  return whole.pipeThrough(new DecompressionStream(format));
}

/** The bytes of a zlib stream, or of another format. */
export async function inflate(
  packed: Uint8Array,
  format: CompressionFormat = "deflate",
): Promise<Uint8Array<ArrayBuffer>> {
  return new Uint8Array(await new Response(inflating(packed, format)).arrayBuffer());
}

/** Fills an array with the next bytes. */
export type Pour = (into: Uint8Array) => Uint8Array;

/** As `inflate`, for bytes whose place is not ready yet. It spares a copy of them all. */
export async function inflateToPour(packed: Uint8Array): Promise<Pour> {
  const pieces: Uint8Array[] = [];
  const keep = new WritableStream({ write: (piece) => void pieces.push(piece) });
  await inflating(packed, "deflate").pipeTo(keep);
  pieces.reverse();
  return (into) => {
    for (let at = 0; at < into.length; ) {
      const [piece, room] = [pieces.pop() as Uint8Array, into.length - at];
      if (piece.length > room) pieces.push(piece.subarray(room));
      into.set(piece.subarray(0, room), at);
      at += piece.length;
    }
    return into;
  };
}
