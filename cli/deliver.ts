// How a command's result reaches the user: into its `--out` folder, and onto stdout.
import { inert } from '../report/terminal.js';
import type { Output } from '../io/output.js';
import type { Terminal } from './terminal.js';

export interface Delivery {
  text: string;
  output?: Output;
  /** What `write` writes, for a person. */
  what: string;
  complete: boolean;
  write: (output: Output) => Promise<void> | void;
}

/** A failure of either way costs nothing of the other. The files come first, as stdout may block. */
export async function deliver(
  terminal: Terminal,
  { text, output, what, complete, write }: Delivery,
): Promise<void> {
  let farewell: string | undefined;
  try {
    if (!output) return;
    let written = false;
    try {
      await write(output);
      written = true;
    } finally {
      const folder = output.keep(written && complete);
      if (written) farewell = wrote(what, folder, output.folder);
      else if (folder !== output.folder) farewell = wrote('a part', folder, output.folder);
    }
  } finally {
    await terminal.print(text).finally(() => farewell && terminal.say(farewell));
  }
}

/** Says where an output went. */
export function wrote(what: string, folder: string, named: string): string {
  const aside = folder === named ? '' : `. It is not complete, so ${named} keeps what it had`;
  return inert(`Wrote ${what} to ${folder}${aside}`);
}
