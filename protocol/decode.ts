import type { Bytes } from './crypto.js';

/** Untrusted bytes as a message, or undefined if they are not one. */
export function tryDecode<T>(type: { decode(bytes: Bytes): T }, bytes: Bytes): T | undefined {
  try {
    return type.decode(bytes);
  } catch {
    return undefined;
  }
}
