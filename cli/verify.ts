import { Command } from 'commander';
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { loadKernel } from '../games/plug-ins/load.js';
import { onFile } from '../io/files.js';
import { InputError } from '../io/input-error.js';
import { readProof } from '../logs/proofs.js';
import { asJson } from '../report/files.js';
import { drawVerification } from '../report/verification.js';
import type { Context } from './context.js';
import { EXIT } from './exit.js';

export function command(): Command {
  return new Command('verify')
    .description('check proof files offline, and say who did what at which tick')
    .argument('<proof...>', 'files from the proofs/ folder of a run, or that folder')
    .option(
      '--kernel <file>',
      'run this plug-in module, for proofs that rest on it (repeatable)',
      (file: string, earlier: string[] = []) => [...earlier, file],
    )
    .option('--json', 'print one JSON document');
}

export async function action(
  { terminal }: Context,
  paths: string[],
  { kernel = [], json }: { kernel?: string[]; json?: boolean },
): Promise<number> {
  const plugIns = await Promise.all(kernel.map(loadKernel));
  const checked = paths
    .flatMap(filesAt)
    .map((path) => ({ path, verification: readProof(path, plugIns) }));
  const valid = checked.every(({ verification }) => verification.valid);
  const code = valid ? EXIT.fine : EXIT.failed;
  if (!json) {
    for (const { path, verification } of checked)
      await terminal.print(`${drawVerification(path, verification, terminal.colors)}\n`);
    return code;
  }
  const convicts = new Set(
    checked.flatMap(({ verification }) => (verification.valid ? verification.file.convicts : [])),
  );
  const proofs = checked.map(({ path, verification }) => {
    if (!verification.valid) return { file: path, ...verification };
    const { convicts, peer, match, offence, tick, detail } = verification.file;
    return { file: path, valid: true, convicts, peer, match, offence, tick, detail };
  });
  await terminal.print(asJson({ format: 1, valid, convicts: [...convicts], proofs }));
  return code;
}

function filesAt(path: string): string[] {
  if (!onFile(path, () => statSync(path)).isDirectory()) return [path];
  const names = onFile(path, () => readdirSync(path)).filter((name) => name.endsWith('.json'));
  if (names.length === 0) throw new InputError({ source: path }, 'this folder holds no .json file');
  return names.sort().map((name) => join(path, name));
}
