import { readFile } from 'node:fs/promises';
import type { Batch, Finding, Kernel, KernelName } from '../../kernels/kernel.js';
import { CapabilityError, type Backend } from '../backend.js';
import { chunksOf, type Capacity } from '../chunk.js';
import { Gatherer, pack, reportWords, slotOf, SLOTS, WORD_BYTES } from '../layout.js';
import { packageFile } from '../package-file.js';
import { reasonOf } from '../reason.js';

/** The kernels read a chunk while it is still in the cache that copying it filled. */
const CAPACITY: Capacity = { words: 1 << 15, pieces: 512 };
const PAGE_BYTES = 1 << 16;

type Judge = (chunk: number, pieces: number, reports: number, slot: number, slots: number) => void;

/** What assembly/index.ts exports. */
interface Assembly extends Record<KernelName, Judge> {
  memory: { buffer: ArrayBuffer; grow(pages: number): number };
  freeMemory(): number;
}

// TypeScript declares WebAssembly only among the browser's types.
declare const WebAssembly: {
  instantiate(bytes: Uint8Array): Promise<{ instance: { exports: Assembly } }>;
};

async function loadAssembly(): Promise<Assembly> {
  const bytes = await readFile(packageFile('dist', 'kernels.wasm')).catch((error: unknown) => {
    throw new CapabilityError(
      `the SIMD kernels cannot be read (${reasonOf(error)}); build them with "npm run build:wasm"`,
    );
  });
  try {
    return (await WebAssembly.instantiate(bytes)).instance.exports;
  } catch (error) {
    throw new CapabilityError(
      `WebAssembly SIMD cannot run here (${reasonOf(error)}); it needs SSE4.1 or NEON, and Node without --jitless`,
    );
  }
}

export async function openSimd(): Promise<Backend> {
  const assembly = await loadAssembly();
  const { memory } = assembly;
  const allReportWords = reportWords(CAPACITY.pieces);
  memory.grow(Math.ceil(((CAPACITY.words + allReportWords) * WORD_BYTES) / PAGE_BYTES) + 1);
  const words = new Int32Array(memory.buffer, assembly.freeMemory(), CAPACITY.words);
  // The reports come last, so a vector that overhangs the last plane still reads valid memory.
  const reports = new Int32Array(
    memory.buffer,
    words.byteOffset + words.byteLength,
    allReportWords,
  );

  function judge(kernels: readonly Kernel[], batches: readonly Batch[]): Finding[][] {
    const gatherer = new Gatherer(kernels, batches);
    for (const chunk of chunksOf(kernels, batches, CAPACITY)) {
      const stamp = pack(chunk, words);
      for (const kernel of kernels) {
        const run = assembly[kernel.name as KernelName];
        run(words.byteOffset, chunk.pieces.length, reports.byteOffset, slotOf(kernel), SLOTS);
      }
      gatherer.add(chunk, reports, stamp);
    }
    return gatherer.findings;
  }

  return {
    name: 'simd',
    device: 'one CPU thread, four samples at a time',
    judge: (kernels, batches) => new Promise((resolve) => resolve(judge(kernels, batches))),
    close: () => Promise.resolve(),
  };
}
