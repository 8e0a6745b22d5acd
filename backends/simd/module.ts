import { readFile } from 'node:fs/promises';
import { CapabilityError } from '../backend.js';
import { packageFile } from '../../io/package-file.js';
import { reasonOf } from '../../io/reason.js';

const PAGE_BYTES = 1 << 16;
const MOST_PAGES = 1 << 16;

/** What assembly/index.ts exports. Addresses are in words. */
export interface Assembly {
  spacing(): number;
  /** How many words at the start of memory hold the planes, and what `prepare` writes. */
  fixedWords(): number;
  prepare(): void;
  judge(table: number, reports: number, pieces: number, cursor: number): void;
  replay(table: number, reports: number, records: number, cursor: number): void;
}

export type Task = [entry: 'judge' | 'replay', ...Parameters<Assembly['judge']>];

export function runTask(assembly: Assembly, [entry, table, reports, count, cursor]: Task): void {
  assembly[entry](table, reports, count, cursor);
}

export interface Memory {
  buffer: SharedArrayBuffer;
  grow(pages: number): number;
}

/** What a thread needs to run the kernels. */
export interface Compiled {
  module: object;
  memory: Memory;
}

// TypeScript declares WebAssembly only among the browser's types.
declare const WebAssembly: {
  compile(bytes: Uint8Array): Promise<object>;
  Instance: new (module: object, imports: object) => { exports: unknown };
  Memory: new (limits: { initial: number; maximum: number; shared: true }) => Memory;
};

export function compile(): Promise<Compiled> {
  return load('kernels.wasm', (module) => ({
    module,
    memory: new WebAssembly.Memory({ initial: 1, maximum: MOST_PAGES, shared: true }),
  }));
}

/** Compiles a module, and gives it to `start`. If either fails, that is a CapabilityError. */
export async function load<T>(file: string, start: (module: object) => T): Promise<T> {
  const bytes = await readFile(packageFile('dist', file)).catch((error: unknown) => {
    throw new CapabilityError(
      `the SIMD kernels cannot be read (${reasonOf(error)}); build them with "npm run build"`,
    );
  });
  try {
    return start(await WebAssembly.compile(bytes));
  } catch (error) {
    throw new CapabilityError(
      `WebAssembly SIMD cannot run here (${reasonOf(error)}); it needs SSE4.1 or NEON, and Node without --jitless`,
    );
  }
}

export function instantiate({ module, memory }: Compiled): Assembly {
  return exportsOf(module, { env: { memory } }) as Assembly;
}

export function exportsOf(module: object, imports: object = {}): unknown {
  return new WebAssembly.Instance(module, imports).exports;
}

/** A page takes up real memory only once it is written to. */
export function reserve({ memory }: Compiled, words: number): Int32Array {
  memory.grow(Math.ceil((words * Int32Array.BYTES_PER_ELEMENT) / PAGE_BYTES));
  return new Int32Array(memory.buffer);
}
