import { fstatSync, writeFileSync } from 'node:fs';
import { isatty } from 'node:tty';
import { onFile } from '../io/files.js';

const STDOUT = 1;

/**
 * Writes to stdout. Gives false if the reader has gone, as `head` or a closed terminal does. Throws an
 * InputError if a file cannot take the text.
 */
export async function print(text: string): Promise<boolean> {
  const stats = fstatSync(STDOUT);
  if (isatty(STDOUT) || stats.isFIFO() || stats.isSocket())
    return new Promise((resolve) => process.stdout.write(text, (error) => resolve(!error)));
  // Node's stream drops in silence whatever does not fit on a disk that is nearly full.
  onFile('stdout', () => writeFileSync(STDOUT, text));
  return true;
}
