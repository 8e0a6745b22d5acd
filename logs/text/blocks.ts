// Streams a text file as blocks of whole lines.
import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import { getBOMEncoding, TextDecoder } from '@exodus/bytes/encoding.js';
import { NOT_TEXT, onFile } from '../../io/files.js';
import { InputError } from '../../io/input-error.js';

export const MAX_LINE_BYTES = 1024 * 1024;
/** Small enough that a block and its cells are freed by the cheap, young-generation collector. */
const BLOCK_BYTES = 64 * 1024;

/** Whole lines, each ending in `\n`. Only the last block may lack its final one. */
export interface Block {
  text: string;
  last: boolean;
}

/** The last block holds the last line that is not blank. A byte order mark overrules `encoding`. */
export function* readBlocks(source: string, encoding = 'utf-8'): Generator<Block, void> {
  let [held, rest] = ['', ''];
  for (const chunk of decodedChunks(source, encoding)) {
    if (chunk.includes('\0')) throw new InputError({ source }, NOT_TEXT);
    // A CR at the very end may be half of a CRLF, and waits for the next chunk.
    const text = (rest + chunk).replace(/\r\n|\r(?!$)/g, '\n');
    const end = text.lastIndexOf('\n') + 1;
    rest = text.slice(end);
    if (rest.length > MAX_LINE_BYTES) {
      const problem = `a line has more than ${MAX_LINE_BYTES} bytes, which is the most; put each sample on a line of its own`;
      throw new InputError({ source }, problem);
    }
    // A short block joins the one before it, so that the last row has rows to be compared with.
    if (held !== '' && (end >= BLOCK_BYTES / 4 || held.length >= 2 * BLOCK_BYTES)) {
      yield { text: held, last: false };
      held = '';
    }
    held += text.slice(0, end);
  }
  yield { text: held + rest.replace('\r', '\n'), last: true };
}

function* decodedChunks(source: string, encoding: string): Generator<string, void> {
  const file = onFile(source, () => openSync(source, 'r'));
  try {
    if (fstatSync(file).isDirectory()) throw new InputError({ source }, 'this is not a file');
    const buffer = Buffer.allocUnsafe(BLOCK_BYTES);
    let decoder;
    for (let size; (size = onFile(source, () => readSync(file, buffer))) > 0;) {
      const bytes = buffer.subarray(0, size);
      decoder ??= new TextDecoder(getBOMEncoding(bytes) ?? encoding);
      yield decoder.decode(bytes, { stream: true });
    }
    yield decoder?.decode() ?? '';
  } finally {
    closeSync(file);
  }
}

/** A copy of a piece of a block. V8 would keep the whole block alive for the piece's sake. */
export function detached(text: string): string {
  return Buffer.from(text).toString();
}
