import type { Finding, Kernel } from '../../games/race/kernels/kernel.js';
import { BUILT_IN } from '../../games/race/kernels/registry.js';
import type { Samples } from '../../games/race/kernels/encoded-batch.js';
import type { Backend } from '../backend.js';
import { Calls } from '../calls.js';
import type { Capacity } from '../chunk.js';
import { judgeInJs } from '../js/js.js';
import { pack, reportWords, tableWords, WORD_BYTES } from '../layout.js';
import { Pool } from '../pool.js';
import { copyRecords } from '../record-chunk.js';
import {
  judgeOn,
  replayOn,
  type Device,
  type StagingBuffer,
  type StagingOptions,
} from '../staging.js';
import { compile, instantiate, reserve, runTask, type Task } from './module.js';
import { startThreads } from './threads.js';

/** One thread reads a chunk while it is still in the cache that writing it filled. */
const ONE_THREAD = { stagingBuffers: 1, stagingBytes: 1 << 17 };
/** With more threads, the caller's thread fills staging buffers while the others judge. */
const THREADED = { stagingBuffers: 8, stagingBytes: 1 << 21 };

const MOST_PIECES = 1 << 14;
/** Room for a staging buffer's table, and as much for its reports and scratch space. */
const TABLE_WORDS = 1 << 20;
const CACHE_LINE_WORDS = 16;
/** A word of a stepped segment stands for about this many words of samples. */
const REPLAY_WEIGHT = 16;

export interface SimdOptions extends StagingOptions {
  /** More than one means that many worker threads. */
  threads?: number;
}

/** A scene is copied whole with each piece of its batch, so a very long one does not fit a table. */
function outsized(kernels: readonly Kernel[], { limits }: Samples): boolean {
  if (!limits.scene) return false;
  return kernels.reduce((sum, kernel) => sum + kernel.words(limits).length, 0) > TABLE_WORDS / 2;
}

async function judgeAnySize(
  device: Device<StagingBuffer>,
  kernels: readonly Kernel[],
  batches: readonly Samples[],
): Promise<Finding[][]> {
  const fitting = batches.filter((batch) => !outsized(kernels, batch));
  const findings = await judgeOn(device, kernels, fitting);
  if (fitting.length === batches.length) return findings;
  return batches.map((batch) =>
    outsized(kernels, batch) ? judgeInJs(kernels, batch) : findings.shift()!,
  );
}

export async function openSimd({ threads = 1, ...options }: SimdOptions = {}): Promise<Backend> {
  const { stagingBuffers, stagingBytes } = { ...(threads > 1 ? THREADED : ONE_THREAD), ...options };
  const compiled = await compile();
  const assembly = instantiate(compiled);
  const spacing = assembly.spacing();
  // The tables come last, so a vector that overhangs the last plane still reads valid memory.
  const tables = assembly.fixedWords();
  const words = reserve(compiled, tables + stagingBuffers * 2 * TABLE_WORDS);
  assembly.prepare();
  const workers = threads > 1 ? await startThreads(compiled, threads) : undefined;

  // The staging buffers lie side by side in every plane.
  const columns = CACHE_LINE_WORDS * Math.floor(spacing / stagingBuffers / CACHE_LINE_WORDS);
  const capacity: Capacity = {
    words: stagingBytes / WORD_BYTES,
    columns,
    pieces: MOST_PIECES,
    records: MOST_PIECES,
  };
  const stagingAt = (index: number): StagingBuffer => {
    const table = tables + index * 2 * TABLE_WORDS;
    const cursor = table + TABLE_WORDS;
    const reports = cursor + CACHE_LINE_WORDS;
    const codeOf = (kernel: Kernel): number => BUILT_IN.indexOf(kernel);
    const run = async (entry: Task[0], count: number, size: number): Promise<void> => {
      const task: Task = [entry, table, reports, count, cursor];
      // The next word counts the threads that have come, and so gives each its own scratch space.
      words[cursor + 1] = 0;
      Atomics.store(words, cursor, 0);
      if (workers) await workers.run(task, size);
      else runTask(assembly, task);
    };
    return {
      fill(chunk) {
        const { kernels, pieces, settingsWords } = chunk;
        if (tableWords(kernels.length, pieces.length, settingsWords) > TABLE_WORDS) {
          throw new RangeError('a call names too many kernels');
        }
        return pack(chunk, words, { table, planes: index * columns, spacing, codeOf });
      },
      async judge({ kernels, pieces, planes, samples }) {
        await run('judge', pieces.length, planes * samples);
        return words.subarray(reports, reports + reportWords(kernels.length, pieces.length));
      },
      async replay(chunk, read) {
        if (chunk.words > TABLE_WORDS) throw new RangeError('a segment is too large');
        copyRecords(chunk, words, table);
        await run('replay', chunk.count, REPLAY_WEIGHT * chunk.words);
        read(words.subarray(reports, reports + chunk.reportWords));
      },
    };
  };
  const device: Device<StagingBuffer> = {
    stagingBuffers: new Pool(
      Array.from({ length: stagingBuffers }, (_, index) => stagingAt(index)),
    ),
    capacity,
    runs: (kernel) => BUILT_IN.includes(kernel),
  };

  // Stepped segments lie wholly in a staging buffer's table.
  const inTable = {
    ...device,
    capacity: { ...capacity, words: Math.min(capacity.words, TABLE_WORDS) },
  };
  const calls = new Calls();
  return {
    name: 'simd',
    device: threads > 1 ? `${threads} CPU threads` : 'one CPU thread',
    judge: (kernels, batches) => calls.track(judgeAnySize(device, kernels, batches)),
    replay: (segments) => calls.track(replayOn(inTable, segments)),
    close: () => calls.settled().then(() => workers?.close()),
  };
}
