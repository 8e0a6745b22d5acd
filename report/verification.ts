import type { Colors } from 'picocolors/types.js';
import type { PodiumFile } from '../embed/podium-file.js';
import type { ProofFile } from '../embed/proof-file.js';
import type { Checked } from '../logs/proofs.js';
import { count } from './figures.js';
import { inert } from './terminal.js';

export function drawVerification(
  path: string,
  { kind, verification }: Checked,
  colors: Colors,
): string {
  if (!verification.valid)
    return `${inert(path)}: ${colors.red('invalid')}: ${inert(verification.reason)}`;
  const lines =
    kind === 'proof' ? proofLines(verification.file, colors) : podiumLines(verification.file);
  return [`${inert(path)}: ${colors.green('valid')}`, ...lines].join('\n  ');
}

function proofLines(file: ProofFile, colors: Colors): string[] {
  const { peer, convicts, match, offence, tick, detail } = file;
  return [
    colors.bold(inert(detail)),
    `convicts peer ${peer}, ${convicts}`,
    `of ${offence} at tick ${tick}`,
    `in match ${match}`,
  ];
}

function podiumLines({ podium, chains, match }: PodiumFile): string[] {
  return [
    ...podium.map(
      ({ peer, score }, place) =>
        `${place + 1}. peer ${peer} with ${count(score)}, ${chains[place].id}`,
    ),
    `in match ${match}`,
    'Each chain is whole and legal. The file cannot show that nobody was left out.',
  ];
}
