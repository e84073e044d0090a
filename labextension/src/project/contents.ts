// A file's content as it travels, and its version.

import { sha256 } from "@noble/hashes/sha2.js";
import { bytesToHex } from "@noble/hashes/utils.js";
import { bytesOf } from "../common/files";
import type { FileContent } from "../common/protocol";

/** Returns a content's bytes. */
export const bytesIn = ({ text, base64 }: FileContent): Uint8Array<ArrayBuffer> =>
  typeof text === "string" ? new TextEncoder().encode(text) : bytesOf(base64 ?? "");

/** Returns the version that the server will give it. A page served over plain http has no `crypto.subtle`. */
export const versionOf = (content: FileContent): string => bytesToHex(sha256(bytesIn(content)));

/** Returns bytes as text if they are UTF-8, and else as base64. */
export function contentOf(bytes: Uint8Array): FileContent {
  try {
    if (!bytes.includes(0)) return { text: new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(bytes) };
  } catch {}
  return { base64: btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join("")) };
}
