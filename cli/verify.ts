import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { Command } from 'commander';
import { asJson } from '../report/files.js';
import { colorsFor } from '../report/terminal.js';
import { drawVerification } from '../report/verification.js';
import { loadKernel } from '../games/plug-ins/load.js';
import { readProof } from '../embed/proof-file.js';
import { InputError } from '../io/input-error.js';
import { onFile } from '../io/files.js';
import { EXIT } from './exit.js';
import { print } from './print.js';

export function verifyCommand(): Command {
  return new Command('verify')
    .description('check proof files offline, and say who did what at which tick')
    .argument('<proof...>', 'files from the proofs/ folder of a run, or that folder')
    .option(
      '--kernel <file>',
      'run this plug-in module, for proofs that rest on it (repeatable)',
      (file: string, earlier: string[] = []) => [...earlier, file],
    )
    .option('--json', 'print one JSON document')
    .action(verify);
}

async function verify(
  paths: string[],
  { kernel = [], json }: { kernel?: string[]; json?: boolean },
): Promise<void> {
  const plugIns = await Promise.all(kernel.map(loadKernel));
  const checked = paths
    .flatMap(filesAt)
    .map((path) => ({ path, verification: readProof(path, plugIns) }));
  const valid = checked.every(({ verification }) => verification.valid);
  if (!valid) process.exitCode = EXIT.failed;
  if (!json) {
    for (const { path, verification } of checked)
      await print(`${drawVerification(path, verification, colorsFor(process.stdout))}\n`);
    return;
  }
  const convicts = new Set(
    checked.flatMap(({ verification }) => (verification.valid ? verification.file.convicts : [])),
  );
  const proofs = checked.map(({ path, verification }) => {
    if (!verification.valid) return { file: path, ...verification };
    const { convicts, peer, match, offence, tick, detail } = verification.file;
    return { file: path, valid: true, convicts, peer, match, offence, tick, detail };
  });
  await print(asJson({ format: 1, valid, convicts: [...convicts], proofs }));
}

function filesAt(path: string): string[] {
  if (!onFile(path, () => statSync(path)).isDirectory()) return [path];
  const names = onFile(path, () => readdirSync(path)).filter((name) => name.endsWith('.json'));
  if (names.length === 0) throw new InputError({ source: path }, 'this folder holds no .json file');
  return names.sort().map((name) => join(path, name));
}
