import type { Colors } from 'picocolors/types.js';
import type { Verification } from '../embed/proof-file.js';
import { inert } from './terminal.js';

export function drawVerification(path: string, verification: Verification, colors: Colors): string {
  if (!verification.valid)
    return `${inert(path)}: ${colors.red('invalid')}: ${inert(verification.reason)}`;
  const { peer, convicts, match, offence, tick, detail } = verification.file;
  return [
    `${inert(path)}: ${colors.green('valid')}`,
    `  convicts peer ${peer}, ${convicts}`,
    `  in match ${match}`,
    `  of ${colors.bold(offence)} at tick ${tick}: ${inert(detail)}`,
  ].join('\n');
}
