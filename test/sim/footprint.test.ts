import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { expect, it } from 'vitest';
import { heapFlags } from '../../sim/play/footprint.js';

it('a heap is collected sooner only if it could fill the machine', () => {
  expect(heapFlags(5000, 20_000)).toEqual(['--max-old-space-size=5000']);
  expect(heapFlags(5000, 19_999)).toEqual([
    '--max-old-space-size=5000',
    '--heap-growing-percent=50',
  ]);
});

it('this Node takes both flags', async () => {
  const { stdout } = await promisify(execFile)(process.execPath, [...heapFlags(100, 0), '-p', '1']);
  expect(stdout).toMatch(/1/);
});
