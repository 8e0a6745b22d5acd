// Whole numbers, packed as bits from the lowest up. Signed ones are 32 bits wide, and wrap.
import type { Bytes } from '../../protocol/crypto.js';

export const WIDTH_BITS = 6;
/** `small` takes values below 2^this in size. */
export const SMALL_BITS = 9;
/** Four bytes hold this many, from any bit of the first. */
const PEEKED_BITS = 25;
/** This many fit a small integer, beside those that fill no byte. */
const WRITTEN_BITS = 23;

function zigzag(value: number): number {
  return ((value << 1) ^ (value >> 31)) >>> 0;
}

export function unzigzag(code: number): number {
  return (code >>> 1) ^ -(code & 1);
}

export class BitWriter {
  private readonly bytes: number[] = [];
  /** The bits that fill no byte yet, and how many they are. */
  private rest = 0;
  private restBits = 0;

  /** The lowest `width` bits of `value`. */
  write(value: number, width: number): void {
    if (width > WRITTEN_BITS) return (this.write(value, 16), this.write(value >>> 16, width - 16));
    let rest = this.rest | ((value & ((1 << width) - 1)) << this.restBits);
    for (this.restBits += width; this.restBits >= 8; this.restBits -= 8, rest >>= 8)
      this.bytes.push(rest & 255);
    this.rest = rest;
  }

  /** Values of like size: the width of the widest, and then each at that width. */
  list(values: readonly number[]): void {
    if (values.length === 0) return;
    const width = 32 - Math.clz32(values.reduce((all, value) => all | zigzag(value), 0));
    this.write(width, WIDTH_BITS);
    for (const value of values) this.write(zigzag(value), width);
  }

  /** An exponential Golomb code: one bit for 0, three for ±1, five for ±2 and ±3. */
  small(value: number): void {
    const code = zigzag(value) + 1;
    const width = 31 - Math.clz32(code);
    this.write((2 * code + 1) << width, 2 * width + 1);
  }

  finish(): Bytes {
    this.write(0, -this.restBits & 7);
    return new Uint8Array(this.bytes);
  }
}

/** Reads any bytes without throwing. What it gave counts only if it ends up `complete`. */
export class BitReader {
  private at = 0;
  private malformed = false;

  constructor(private readonly bytes: Bytes) {}

  /** Whether all that was read was well formed, and nothing is left but the zeros that fill a byte. */
  get complete(): boolean {
    const left = 8 * this.bytes.length - this.at;
    if (this.malformed || left < 0 || left >= 8) return false;
    return left === 0 || this.bytes[this.at >> 3] >> (8 - left) === 0;
  }

  read(width: number): number {
    if (width > PEEKED_BITS) return this.read(16) | (this.read(width - 16) << 16);
    const value = this.peek() & ((1 << width) - 1);
    this.at += width;
    return value;
  }

  list(count: number): number[] {
    const values = new Array<number>(count);
    const width = count > 0 ? this.atMost(this.read(WIDTH_BITS), 32) : 0;
    for (let i = 0; i < count; i++) values[i] = unzigzag(this.read(width));
    return values;
  }

  small(): number {
    const next = this.peek();
    const capped = next | (2 << SMALL_BITS);
    const width = this.atMost(31 - Math.clz32(capped & -capped), SMALL_BITS);
    this.at += 2 * width + 1;
    return unzigzag(((1 << width) | ((next >>> (width + 1)) & ((1 << width) - 1))) - 1);
  }

  /** At least the next PEEKED_BITS. Past the end they are zeros. */
  private peek(): number {
    const { bytes, at } = this;
    const first = at >> 3;
    let word = 0;
    if (first + 3 < bytes.length)
      word =
        bytes[first] |
        (bytes[first + 1] << 8) |
        (bytes[first + 2] << 16) |
        (bytes[first + 3] << 24);
    else for (let i = first; i < bytes.length; i++) word |= bytes[i] << (8 * (i - first));
    return word >> (at & 7);
  }

  private atMost(value: number, most: number): number {
    this.malformed ||= value > most;
    return Math.min(value, most);
  }
}
