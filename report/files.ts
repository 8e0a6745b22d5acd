import { accessSync, appendFileSync, constants, mkdirSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import type { Run } from '../sim/run.js';
import { onFile } from '../trace/input.js';

const PROOF_NAME = /^peer-\d+\.json$/;
const LINES_AT_ONCE = 4096;

/** Before the run, so that a folder that cannot be written costs no result. */
export function prepareFolder(folder: string, ...within: string[]): void {
  for (const path of [folder, ...within.map((name) => join(folder, name))]) {
    onFile(path, () => {
      mkdirSync(path, { recursive: true });
      accessSync(path, constants.W_OK);
    });
  }
}

export function asJson(value: unknown): string {
  return `${JSON.stringify(value, null, 2)}\n`;
}

/** The file is replaced whole or not at all. */
export function writeWhole(path: string, text: string): void {
  onFile(path, () => writeFileAtomic.sync(path, text));
}

/** Whole or not at all, too, but piece by piece: a large match has more events than a string can hold. */
function writeLines(path: string, values: readonly unknown[]): void {
  const tmpfileCreated = (draft: string): void => {
    for (let at = 0; at < values.length; at += LINES_AT_ONCE) {
      const lines = values.slice(at, at + LINES_AT_ONCE).map((one) => `${JSON.stringify(one)}\n`);
      appendFileSync(draft, lines.join(''));
    }
  };
  onFile(path, () => writeFileAtomic.sync(path, '', { tmpfileCreated }));
}

/** result.json follows the data, and comes before the report, so that no failure to draw loses it. */
export async function writeRun(folder: string, run: Run): Promise<void> {
  const { result, proofs, events } = run;
  const report = join(folder, 'report.html');
  const proofFolder = join(folder, 'proofs');
  const files = new Map(proofs.map((proof) => [`peer-${proof.peer}.json`, proof]));
  for (const [name, proof] of files) writeWhole(join(proofFolder, name), asJson(proof));
  // An earlier run's proofs would pass for this one's.
  for (const name of readdirSync(proofFolder)) {
    if (PROOF_NAME.test(name) && !files.has(name)) rmSync(join(proofFolder, name));
  }
  writeLines(join(folder, 'events.jsonl'), events);
  writeWhole(join(folder, 'result.json'), asJson(result));
  // Nor may an earlier run's report stay, should this one's fail.
  onFile(report, () => rmSync(report, { force: true }));
  // The plotting library is slow to load, and only a report needs it.
  const { runReport } = await import('./html/run/report.js');
  writeWhole(report, runReport(run));
}
