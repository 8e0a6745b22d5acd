// The path that every call to `simd` and `gpu` takes: a chunk is decoded straight into memory that
// the device judges from, while earlier chunks are being judged.
import { emptyFinding, type Finding, type Kernel } from '../games/race/kernels/kernel.js';
import type { Samples } from '../games/race/kernels/encoded-batch.js';
import { STRAYED, VERDICT_WORDS, verdictOn, type PackedSegments } from '../games/race/packed.js';
import type { Records } from '../games/records.js';
import { chunksOf, type Capacity, type Chunk } from './chunk.js';
import { judgeInJs } from './js/js.js';
import { gather } from './layout.js';
import type { Pool } from './pool.js';
import { gatherRecords, recordChunksOf, type RecordChunk } from './record-chunk.js';

/** The reports are valid only until it returns. */
export type ReadReports = (reports: Int32Array) => void;

/** Memory for one chunk. */
export interface StagingBuffer {
  /** Makes room for the chunk. */
  prepare?(chunk: Chunk): Promise<void>;
  /** Returns the chunk's stamp. */
  fill(chunk: Chunk): number;
  /** The reports are valid until the staging buffer is used again. */
  judge(chunk: Chunk): Int32Array | Promise<Int32Array>;
  /** Copies stepped segments in, and judges them. */
  replay(chunk: RecordChunk, read: ReadReports): Promise<void>;
}

export interface StagingOptions {
  /** How many bytes a staging buffer holds. */
  stagingBytes?: number;
  stagingBuffers?: number;
}

export interface Device<T extends StagingBuffer> {
  stagingBuffers: Pool<T>;
  capacity: Capacity;
  /** Whether the device runs this kernel. If not, the kernel's reference runs. */
  runs(kernel: Kernel): boolean;
}

export async function judgeOn<T extends StagingBuffer>(
  device: Device<T>,
  kernels: readonly Kernel[],
  batches: readonly Samples[],
): Promise<Finding[][]> {
  const others = kernels.filter((kernel) => !device.runs(kernel));
  if (others.length === 0) return judgeChunks(device, kernels, batches);
  const own = kernels.filter((kernel) => device.runs(kernel));
  const findings = await judgeChunks(device, own, batches);
  return batches.map((batch, b) => {
    const rest = judgeInJs(others, batch);
    return kernels.map((kernel) => (device.runs(kernel) ? findings[b] : rest).shift()!);
  });
}

export async function replayOn<T extends StagingBuffer>(
  device: Device<T>,
  packed: PackedSegments,
): Promise<Int32Array> {
  const verdicts = await runRecords(device, packed, VERDICT_WORDS, (staging, chunk, read) =>
    staging.replay(chunk, read),
  );
  // A device knows only the bodies round a segment's box, so a ship that leaves it is replayed here.
  for (let at = 0; packed.surrounded && at < verdicts.length; at += VERDICT_WORDS)
    if (verdicts[at] === STRAYED) verdicts.set(verdictOn(packed.segments[at / VERDICT_WORDS]), at);
  return verdicts;
}

/** Gives the `width` words that `run` reports on each record. */
export async function runRecords<T extends StagingBuffer>(
  { stagingBuffers, capacity }: Device<T>,
  records: Records,
  width: number,
  run: (staging: T, chunk: RecordChunk, read: ReadReports) => Promise<void>,
): Promise<Int32Array> {
  const results = new Int32Array(width * records.starts.length);
  const runs = recordChunksOf(records, width, capacity).map((chunk) =>
    stagingBuffers.use((staging) =>
      run(staging, chunk, (reports) => gatherRecords(chunk, reports, results)),
    ),
  );
  await everyOne(runs);
  return results;
}

/** Waits for every chunk even after a failure, so that the device is not closed while one runs. */
async function everyOne<T>(runs: readonly Promise<T>[]): Promise<T[]> {
  if (runs.length > 1) await Promise.allSettled(runs);
  return Promise.all(runs);
}

async function judgeChunks<T extends StagingBuffer>(
  { stagingBuffers, capacity }: Device<T>,
  kernels: readonly Kernel[],
  batches: readonly Samples[],
): Promise<Finding[][]> {
  const chunks = [...chunksOf(kernels, batches, capacity)];
  let findings: Finding[][] | undefined;
  const runs = chunks.map((chunk) =>
    stagingBuffers.use(async (staging) => {
      await staging.prepare?.(chunk);
      const stamp = staging.fill(chunk);
      const reports = staging.judge(chunk);
      // Allocate after the chunk is submitted, so that the device is not kept waiting.
      findings ??= blankFindings(kernels, batches);
      gather(chunk, await reports, stamp, findings);
    }),
  );
  await everyOne(runs);
  return findings ?? blankFindings(kernels, batches);
}

function blankFindings(kernels: readonly Kernel[], batches: readonly Samples[]): Finding[][] {
  return batches.map(() => kernels.map(emptyFinding));
}
