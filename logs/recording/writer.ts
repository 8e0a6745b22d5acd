import { appendFileSync, writeFileSync } from 'node:fs';
import type { Around } from '../../games/race/physics/around.js';
import { PUSH_FIELDS } from '../../games/race/physics/body.js';
import { PASSAGE_FIELDS, type Hull } from '../../games/race/physics/scene.js';
import { FIELDS, type Ship } from '../../games/race/physics/ship.js';
import { onFile } from '../../io/files.js';
import {
  BLOCK_SAMPLES,
  hashOf,
  HEAD_BYTES,
  MAGIC,
  PLAIN_FORMAT,
  SCENE_FORMAT,
  SCENE_PLANES,
  SCENE_SAMPLES,
  SPAN_SAMPLES,
  TAIL_BYTES,
  type Footer,
} from './format.js';
import { PassageLog } from './passages.js';

const FIRST_SAMPLES = 256;

/** Writes a recording as it is flown. It keeps no file open, so thousands can be under way at once. */
export class RecordingWriter {
  samples = 0;
  private readonly hashes: string[] = [];
  private readonly planes: number;
  /** The samples that are in no block yet, one after another. */
  private rows: Int32Array;
  private used = 0;
  private readonly scene?: { hull: Hull; log: PassageLog; passages: number[] };

  /** With a `hull` it writes format 2, and needs what is `around` each sample but the first. */
  constructor(
    readonly path: string,
    hull?: Hull,
    format = hull ? SCENE_FORMAT : PLAIN_FORMAT,
  ) {
    this.scene = hull && { hull, log: new PassageLog(), passages: [] };
    this.planes = hull ? SCENE_PLANES : FIELDS.length;
    this.rows = new Int32Array(FIRST_SAMPLES * this.planes);
    const head = Buffer.alloc(HEAD_BYTES);
    head.writeUInt32LE(format, MAGIC.copy(head));
    onFile(path, () => writeFileSync(path, head));
  }

  add(ship: Ship, around?: Around): void {
    const { scene } = this;
    if (this.used === this.rows.length) {
      const rows = new Int32Array(2 * this.used);
      rows.set(this.rows);
      this.rows = rows;
    }
    for (const field of FIELDS) this.rows[this.used++] = ship[field];
    if (scene) for (const field of PUSH_FIELDS) this.rows[this.used++] = ship.push?.[field] ?? 0;
    if (around) scene?.log.add(this.samples, around);
    if (++this.samples % (scene ? SCENE_SAMPLES : BLOCK_SAMPLES) === 0) this.flush();
  }

  finish(about: Omit<Footer, 'samples' | 'hashes' | 'hull' | 'passages'>): void {
    if (this.used > 0) this.flush();
    const { samples, hashes } = this;
    const { hull, passages } = this.scene ?? {};
    const footer = Buffer.from(JSON.stringify({ ...about, samples, hashes, hull, passages }));
    const tail = Buffer.alloc(TAIL_BYTES);
    const hashAt = tail.writeUInt32LE(footer.length);
    MAGIC.copy(tail, hashAt + tail.write(hashOf(footer), hashAt, 'hex'));
    this.append(Buffer.concat([footer, tail]));
  }

  private flush(): void {
    const { planes, scene } = this;
    const length = this.used / planes;
    const passages = scene?.log.take() ?? [];
    const block = new Int32Array(this.used + passages.length);
    for (let plane = 0, at = 0; plane < planes; plane++) {
      for (let i = 0; i < length; i++) block[at++] = this.rows[i * planes + plane];
    }
    block.set(passages, this.used);
    scene?.passages.push(passages.length / PASSAGE_FIELDS.length);
    this.hashes.push(...(scene ? [hashOf(block)] : spanHashes(block, length)));
    this.append(new Uint8Array(block.buffer));
    this.used = 0;
  }

  private append(bytes: Uint8Array): void {
    onFile(this.path, () => appendFileSync(this.path, bytes));
  }
}

function spanHashes(block: Int32Array, length: number): string[] {
  return Array.from({ length: Math.ceil(length / SPAN_SAMPLES) }, (_, span) => {
    const [from, to] = [span * SPAN_SAMPLES, Math.min(length, (span + 1) * SPAN_SAMPLES)];
    return hashOf(
      ...FIELDS.map((_, plane) => block.subarray(plane * length + from, plane * length + to)),
    );
  });
}
