import { Command } from 'commander';
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { loadGame } from '../games/plug-ins/load-game.js';
import { loadKernel } from '../games/plug-ins/load.js';
import { onFile } from '../io/files.js';
import { InputError } from '../io/input-error.js';
import { verifyFile, type Checked } from '../logs/proofs.js';
import { asJson } from '../report/files.js';
import { drawVerification } from '../report/verification.js';
import type { Context } from './context.js';
import { EXIT } from './exit.js';

export function command(): Command {
  return new Command('verify')
    .description('check proofs and podiums offline: who did what at which tick, and who won')
    .argument('<file...>', "a run's podium.json, files from its proofs/ folder, or that folder")
    .option(
      '--kernel <file>',
      'run this plug-in module, for files that rest on it (repeatable)',
      (file: string, earlier: string[] = []) => [...earlier, file],
    )
    .option('--game <file>', "run this game's module, for files of its matches")
    .option('--json', 'print one JSON document');
}

export async function action(
  { terminal }: Context,
  paths: string[],
  { kernel = [], game, json }: { kernel?: string[]; game?: string; json?: boolean },
): Promise<number> {
  const plugIns = await Promise.all(kernel.map((file) => loadKernel(file)));
  const code = { plugIns, game: game === undefined ? undefined : await loadGame(game) };
  const checked = paths.flatMap(filesAt).map((path) => ({ path, ...verifyFile(path, code) }));
  const valid = checked.every(({ verification }) => verification.valid);
  if (json)
    await terminal.print(asJson({ format: 1, valid, ...proofsIn(checked), ...podiumsIn(checked) }));
  else
    for (const one of checked)
      await terminal.print(`${drawVerification(one.path, one, terminal.colors)}\n`);
  return valid ? EXIT.fine : EXIT.failed;
}

type CheckedFile = Checked & { path: string };

function proofsIn(checked: readonly CheckedFile[]): object {
  const proofs = checked
    .filter((one) => one.kind === 'proof')
    .map(({ path, verification }) => {
      if (!verification.valid) return { file: path, ...verification };
      const { convicts, peer, match, offence, tick, detail } = verification.file;
      return { file: path, valid: true as const, convicts, peer, match, offence, tick, detail };
    });
  const convicts = new Set(proofs.flatMap((proof) => (proof.valid ? proof.convicts : [])));
  return { convicts: [...convicts], proofs };
}

/** `podium` is that of the only podium file, and is null if that is invalid or there are several. */
function podiumsIn(checked: readonly CheckedFile[]): object {
  const podiums = checked
    .filter((one) => one.kind === 'podium')
    .map(({ path, verification }) => {
      if (!verification.valid) return { file: path, ...verification };
      const { match, podium } = verification.file;
      return { file: path, valid: true as const, match, podium };
    });
  if (podiums.length === 0) return {};
  return { podium: podiums.length === 1 && podiums[0].valid ? podiums[0].podium : null, podiums };
}

function filesAt(path: string): string[] {
  if (!onFile(path, () => statSync(path)).isDirectory()) return [path];
  const names = onFile(path, () => readdirSync(path)).filter((name) => name.endsWith('.json'));
  if (names.length === 0) throw new InputError({ source: path }, 'this folder holds no .json file');
  return names.sort().map((name) => join(path, name));
}
