import { isUtf8 } from 'node:buffer';
import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import { InputError } from '../../io/input-error.js';
import { encodingOf, onFile } from '../../io/files.js';

export const MAX_LINE_BYTES = 1024 * 1024;
/** Small enough that a block and its cells die young, which is what keeps collecting them cheap. */
const BLOCK_BYTES = 64 * 1024;
const [LF, CR] = [10, 13];

/** Whole lines, each ending in `\n`. Only the last block may lack its final one. */
export interface Block {
  text: string;
  last: boolean;
}

/** A file in UTF-8, UTF-16 or Windows-1252. The last block holds the last line that is not blank. */
export function* readBlocks(source: string): Generator<Block, void> {
  let held: string | undefined;
  for (const bytes of wholeLines(source)) {
    if (bytes.includes(0)) throw new InputError({ source }, 'this is not a text file');
    let text = isUtf8(bytes) ? bytes.toString() : new TextDecoder('windows-1252').decode(bytes);
    if (bytes.includes(CR)) text = text.replace(/\r\n?/g, '\n');
    if (held === undefined) held = text.replace(/^\ufeff/, '');
    else if (text.length < BLOCK_BYTES / 2 && held.length < 2 * BLOCK_BYTES) held += text;
    else {
      yield { text: held, last: false };
      held = text;
    }
  }
  yield { text: held ?? '', last: true };
}

function* wholeLines(source: string): Generator<Buffer, void> {
  let rest: Buffer = Buffer.alloc(0);
  for (const chunk of chunks(source)) {
    const bytes = Buffer.concat([rest, chunk]);
    // A CR at the very end may be half of a CRLF.
    const end = bytes.lastIndexOf(LF) + 1 || bytes.subarray(0, -1).lastIndexOf(CR) + 1;
    if (end > 0) yield bytes.subarray(0, end);
    rest = bytes.subarray(end);
    if (rest.length > MAX_LINE_BYTES) {
      throw new InputError(
        { source },
        rest.includes(0)
          ? 'this is not a text file'
          : `a line has more than ${MAX_LINE_BYTES} bytes, which is the most; put each sample on a line of its own`,
      );
    }
  }
  if (rest.length > 0) yield rest;
}

/** UTF-16 comes out as UTF-8. A chunk is good until the next is asked for. */
function* chunks(source: string): Generator<Buffer, void> {
  const file = onFile(source, () => openSync(source, 'r'));
  try {
    if (fstatSync(file).isDirectory()) throw new InputError({ source }, 'this is not a file');
    const buffer = Buffer.allocUnsafe(BLOCK_BYTES);
    let decoder;
    for (let size; (size = onFile(source, () => readSync(file, buffer))) > 0;) {
      const chunk = buffer.subarray(0, size);
      decoder ??= new TextDecoder(encodingOf(chunk));
      yield decoder.encoding === 'utf-8'
        ? chunk
        : Buffer.from(decoder.decode(chunk, { stream: true }));
    }
  } finally {
    closeSync(file);
  }
}

/** A copy of a piece of a block. V8 would keep the whole block alive for the piece's sake. */
export function detached(text: string): string {
  return Buffer.from(text).toString();
}
