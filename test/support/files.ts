import { existsSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { afterAll } from 'vitest';

export const scratch = mkdtempSync(join(tmpdir(), 'scrutineer-'));
afterAll(() => rmSync(scratch, { recursive: true, force: true }));

export function scratchFile(name, content) {
  const path = join(scratch, name);
  writeFileSync(path, content);
  return path;
}

/** A file of other people's measurements. They may not be copied here, so even CI may lack them. */
export function outsideData(context, ...path) {
  const folder = resolve(process.env.SCRUTINEER_DATA ?? '../shared/data');
  context.skip(!existsSync(folder), 'needs recorded flights and latencies (set SCRUTINEER_DATA)');
  return join(folder, ...path);
}
