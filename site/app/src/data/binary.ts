/** Bytes as base64, for JSON. */

const CHARACTERS_AT_ONCE = 8192;

export function toBase64(bytes: Uint8Array): string {
  let text = "";
  for (let at = 0; at < bytes.length; at += CHARACTERS_AT_ONCE) {
    text += Reflect.apply(String.fromCharCode, null, bytes.subarray(at, at + CHARACTERS_AT_ONCE));
  }
  return btoa(text);
}

/** The bytes of a zlib stream, or of another format. */
export async function inflate(
  packed: Uint8Array,
  format: CompressionFormat = "deflate",
): Promise<Uint8Array<ArrayBuffer>> {
  const whole = new Response(packed as Uint8Array<ArrayBuffer>);
  const stream = whole.body?.pipeThrough(new DecompressionStream(format));
  return new Uint8Array(await new Response(stream).arrayBuffer());
}
