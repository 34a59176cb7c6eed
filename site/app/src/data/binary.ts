/** Bytes as strings: one character to a byte for Python, and base64 for JSON. */

import type { Bytes } from "./files";

const CHARACTERS_AT_ONCE = 8192;

export function toBinary({ buffer, byteOffset, byteLength }: ArrayBufferView): string {
  const bytes = new Uint8Array(buffer, byteOffset, byteLength);
  let text = "";
  for (let at = 0; at < bytes.length; at += CHARACTERS_AT_ONCE) {
    text += Reflect.apply(String.fromCharCode, null, bytes.subarray(at, at + CHARACTERS_AT_ONCE));
  }
  return text;
}

export function fromBinary(text: string): Bytes {
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  return bytes;
}

export const toBase64 = (data: Uint8Array): string => btoa(toBinary(data));
