import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import { allocatePlanes, type Batch } from '../../games/race/kernels/kernel.js';
import { batchFrom, type EncodedBatch } from '../../games/race/kernels/encoded-batch.js';
import { PUSH_FIELDS } from '../../games/race/physics/body.js';
import { PASSAGE_FIELDS, type Hull, type Passage } from '../../games/race/physics/scene.js';
import { FIELDS } from '../../games/race/physics/ship.js';
import { SAMPLE_BYTES } from '../../games/race/samples.js';
import { InputError } from '../../io/input-error.js';
import { onFile } from '../../io/files.js';
import {
  BLOCK_SAMPLES,
  HASH_BYTES,
  hashOf,
  HEAD_BYTES,
  MAGIC,
  parseFooter,
  PLAIN_FORMAT,
  POSITIONS_FORMAT,
  SCENE_PLANES,
  SCENE_SAMPLES,
  SPAN_SAMPLES,
  TAIL_BYTES,
  type Footer,
} from './format.js';
import { readPassages } from './passages.js';

const WORD_BYTES = Int32Array.BYTES_PER_ELEMENT;
const MAX_FOOTER_BYTES = 64 * 1024 * 1024;
/** One read from the end gets the tail, and nearly always the footer. */
const END_BYTES = 2048;

/** An open recording. Any part can be read without the rest. Every method may throw an InputError. */
export class Recording {
  readonly footer: Footer;
  private readonly descriptor: number;
  /** The footer as it is written, until it has been held against its hash. */
  private unverified?: { bytes: Buffer; tail: Buffer };
  /** In format 2: where each block starts, and where the last ends. */
  private offsets?: number[];

  constructor(readonly path: string) {
    this.descriptor = onFile(path, () => openSync(path, 'r'));
    try {
      this.footer = this.readFooter();
    } catch (error) {
      this.close();
      throw error;
    }
  }

  /** Opens it for the time that `use` takes. */
  static with<T>(path: string, use: (recording: Recording) => T): T {
    const recording = new Recording(path);
    try {
      return use(recording);
    } finally {
      recording.close();
    }
  }

  close(): void {
    closeSync(this.descriptor);
  }

  /** Of format 1: the samples `first` up to `to`, read only when a backend asks, and not checked for damage. */
  source(first: number, to: number, lead: number, limits = this.footer.limits): EncodedBatch {
    return {
      limits,
      lead,
      length: to - first,
      decode: (plane, from, until, words, at) =>
        this.readPlane(plane, first + from, first + until, words, at),
    };
  }

  /** Every field of the samples `first` up to `to`, and their scene if they have one, checked for damage. */
  read(first: number, to: number): Batch {
    const { samples, hashes, limits, hull } = this.footer;
    this.verifyFooter();
    if (hull) return this.readScene(first, to, hull);
    const start = first - (first % SPAN_SAMPLES);
    const end = Math.min(samples, SPAN_SAMPLES * Math.ceil(to / SPAN_SAMPLES));
    const { planes } = batchFrom(this.source(start, end, 1));
    for (let from = start; from < end; from += SPAN_SAMPLES) {
      const until = Math.min(end, from + SPAN_SAMPLES);
      const span = FIELDS.map((field) => planes[field].subarray(from - start, until - start));
      if (hashOf(...span) !== hashes[from / SPAN_SAMPLES])
        throw this.damaged(`samples ${from} to ${until - 1} have changed`);
    }
    for (const field of FIELDS) planes[field] = planes[field].subarray(first - start, to - start);
    return { limits, lead: 1, length: to - first, planes };
  }

  /** All of it, a block at a time. `first` is the tick of a batch's index 0. */
  *blocks(): Generator<{ first: number; batch: Batch }, void> {
    const { samples, hull } = this.footer;
    const size = hull ? SCENE_SAMPLES : BLOCK_SAMPLES;
    for (let first = 0; first < samples; first += size)
      yield { first, batch: this.read(first, Math.min(samples, first + size)) };
  }

  private readScene(first: number, to: number, hull: Hull): Batch {
    const { samples, limits } = this.footer;
    const length = to - first;
    const planes = allocatePlanes(length);
    const pushes = new Int32Array(PUSH_FIELDS.length * length);
    const columns = [
      ...FIELDS.map((field) => planes[field]),
      ...PUSH_FIELDS.map((_, plane) => pushes.subarray(plane * length)),
    ];
    const passages: Passage[] = [];
    for (let start = first - (first % SCENE_SAMPLES); start < to; start += SCENE_SAMPLES) {
      const size = Math.min(SCENE_SAMPLES, samples - start);
      const words = this.readSceneBlock(start, size);
      const [from, until] = [Math.max(0, first - start), Math.min(size, to - start)];
      columns.forEach((column, plane) =>
        column.set(words.subarray(plane * size + from, plane * size + until), start + from - first),
      );
      for (const passage of readPassages(words.subarray(SCENE_PLANES * size), first))
        if (passage.last >= 0 && passage.first < length) passages.push(passage);
    }
    return { limits: { ...limits, scene: { hull, pushes, passages } }, lead: 1, length, planes };
  }

  private readSceneBlock(start: number, size: number): Int32Array {
    const block = start / SCENE_SAMPLES;
    const [position, end] = this.offsets!.slice(block, block + 2);
    const words = new Int32Array((end - position) / WORD_BYTES);
    this.readInto(words, 0, words.byteLength, position);
    if (hashOf(words) === this.footer.hashes[block]) return words;
    throw this.damaged(`samples ${start} to ${start + size - 1} have changed`);
  }

  private verifyFooter(): void {
    const { bytes, tail } = this.unverified ?? {};
    if (bytes && hashOf(bytes) !== tail!.toString('hex', 4, 4 + HASH_BYTES))
      throw this.damaged('its footer has changed');
    this.unverified = undefined;
  }

  private readPlane(plane: number, from: number, to: number, words: Int32Array, at: number): void {
    while (from < to) {
      const block = Math.floor(from / BLOCK_SAMPLES);
      const [skipped, length] = [from % BLOCK_SAMPLES, this.lengthOf(block)];
      const count = Math.min(to - from, length - skipped);
      const position = offsetOf(block) + (plane * length + skipped) * WORD_BYTES;
      this.readInto(words, at * WORD_BYTES, count * WORD_BYTES, position);
      from += count;
      at += count;
    }
  }

  private lengthOf(block: number): number {
    return Math.min(BLOCK_SAMPLES, this.footer.samples - block * BLOCK_SAMPLES);
  }

  private readFooter(): Footer {
    const stats = fstatSync(this.descriptor);
    const { size } = stats;
    const head = stats.isFile() && size >= HEAD_BYTES && this.bytesAt(0, HEAD_BYTES);
    if (!head || !MAGIC.equals(head.subarray(0, MAGIC.length))) {
      throw new InputError(
        { source: this.path },
        'this is not a recording; `generate` and `run --record` make them',
      );
    }
    const format = head.readUInt32LE(MAGIC.length);
    if (format < PLAIN_FORMAT || format > POSITIONS_FORMAT) {
      throw new InputError(
        { source: this.path },
        `this version reads recording formats ${PLAIN_FORMAT} to ${POSITIONS_FORMAT}, not ${format}; upgrade Scrutineer`,
      );
    }
    const end = this.bytesAt(Math.max(0, size - END_BYTES), Math.min(size, END_BYTES));
    const tail = end.subarray(-TAIL_BYTES);
    if (size < HEAD_BYTES + TAIL_BYTES || !MAGIC.equals(tail.subarray(-MAGIC.length)))
      throw this.damaged('its end is cut off');

    const length = tail.readUInt32LE();
    const start = size - TAIL_BYTES - length;
    if (start < HEAD_BYTES || length > MAX_FOOTER_BYTES) throw this.damaged('its footer is lost');
    const bytes =
      length + TAIL_BYTES <= end.length
        ? end.subarray(-TAIL_BYTES - length, -TAIL_BYTES)
        : this.bytesAt(start, length);
    const footer = parseFooter(bytes, format);
    if (!footer) throw this.damaged('its footer has changed');
    this.unverified = { bytes, tail };
    this.offsets = sceneOffsets(footer);
    if (start !== (this.offsets?.at(-1) ?? HEAD_BYTES + footer.samples * SAMPLE_BYTES))
      throw this.damaged(`it is not the size of its ${footer.samples} samples`);
    return footer;
  }

  private bytesAt(position: number, length: number): Buffer {
    const bytes = Buffer.allocUnsafe(length);
    this.readInto(bytes, 0, length, position);
    return bytes;
  }

  private readInto(
    into: NodeJS.ArrayBufferView,
    at: number,
    bytes: number,
    position: number,
  ): void {
    const read = onFile(this.path, () => readSync(this.descriptor, into, at, bytes, position));
    if (read < bytes) throw this.damaged('it has become shorter since it was opened');
  }

  private damaged(how: string): InputError {
    return new InputError(
      { source: this.path },
      `this recording is damaged: ${how}; copy or make it again`,
    );
  }
}

function offsetOf(block: number): number {
  return HEAD_BYTES + block * BLOCK_SAMPLES * FIELDS.length * WORD_BYTES;
}

function sceneOffsets({ samples, passages }: Footer): number[] | undefined {
  if (!passages) return undefined;
  const offsets = [HEAD_BYTES];
  passages.forEach((count, block) => {
    const size = Math.min(SCENE_SAMPLES, samples - block * SCENE_SAMPLES);
    offsets.push(
      offsets[block] + (size * SCENE_PLANES + count * PASSAGE_FIELDS.length) * WORD_BYTES,
    );
  });
  return offsets;
}
