import { existsSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { afterAll } from 'vitest';
import { needs } from './needs.js';

export const scratch = mkdtempSync(join(tmpdir(), 'scrutineer-'));
afterAll(() => rmSync(scratch, { recursive: true, force: true }));

export function scratchFile(name, content) {
  const path = join(scratch, name);
  writeFileSync(path, content);
  return path;
}

/** A file of other people's measurements, which may not be copied into this project. */
export function outsideData(context, ...path) {
  const folder = resolve(process.env.SCRUTINEER_DATA ?? '../shared/data');
  needs(context, existsSync(folder), 'recorded flights and latencies (set SCRUTINEER_DATA)');
  return join(folder, ...path);
}
