import { appendFileSync, writeFileSync } from 'node:fs';
import { FIELDS, type Ship } from '../../physics/ship.js';
import { onFile } from '../input.js';
import {
  BLOCK_SAMPLES,
  hashOf,
  HEAD_BYTES,
  MAGIC,
  RECORDING_FORMAT,
  SPAN_SAMPLES,
  TAIL_BYTES,
  type Footer,
} from './format.js';

const FIRST_SAMPLES = 256;

/** Writes a recording as it is flown. It keeps no file open, so thousands can be under way at once. */
export class RecordingWriter {
  samples = 0;
  private readonly hashes: string[] = [];
  /** The samples that are in no block yet, one after another. */
  private rows = new Int32Array(FIRST_SAMPLES * FIELDS.length);
  private used = 0;

  constructor(readonly path: string) {
    const head = Buffer.alloc(HEAD_BYTES);
    head.writeUInt32LE(RECORDING_FORMAT, MAGIC.copy(head));
    onFile(path, () => writeFileSync(path, head));
  }

  add(ship: Ship): void {
    if (this.used === this.rows.length) {
      const rows = new Int32Array(2 * this.used);
      rows.set(this.rows);
      this.rows = rows;
    }
    for (const field of FIELDS) this.rows[this.used++] = ship[field];
    if (++this.samples % BLOCK_SAMPLES === 0) this.flush();
  }

  finish(about: Omit<Footer, 'samples' | 'hashes'>): void {
    if (this.used > 0) this.flush();
    const { samples, hashes } = this;
    const footer = Buffer.from(JSON.stringify({ ...about, samples, hashes }));
    const tail = Buffer.alloc(TAIL_BYTES);
    const hashAt = tail.writeUInt32LE(footer.length);
    MAGIC.copy(tail, hashAt + tail.write(hashOf(footer), hashAt, 'hex'));
    this.append(Buffer.concat([footer, tail]));
  }

  private flush(): void {
    const length = this.used / FIELDS.length;
    const block = new Int32Array(this.used);
    for (let plane = 0, at = 0; plane < FIELDS.length; plane++) {
      for (let i = 0; i < length; i++) block[at++] = this.rows[i * FIELDS.length + plane];
    }
    for (let from = 0; from < length; from += SPAN_SAMPLES) {
      const to = Math.min(length, from + SPAN_SAMPLES);
      this.hashes.push(
        hashOf(
          ...FIELDS.map((_, plane) => block.subarray(plane * length + from, plane * length + to)),
        ),
      );
    }
    this.append(new Uint8Array(block.buffer));
    this.used = 0;
  }

  private append(bytes: Uint8Array): void {
    onFile(this.path, () => appendFileSync(this.path, bytes));
  }
}
