import { pathToFileURL } from 'node:url';
import { InputError } from '../../io/input-error.js';
import { reasonOf } from '../../io/reason.js';

/** What a plug-in threw, as an InputError at the module's line if the stack shows one. */
export function moduleError(file: string, doing: string, thrown: unknown): InputError {
  const stack = thrown instanceof Error ? (thrown.stack ?? '') : '';
  // Tools that rewrite stacks show the URL that it was imported by, and not the name that it was given.
  const url = pathToFileURL(file).href;
  const frames = stack.replace(/data:text\/javascript;base64,[\w+/=]+/g, () => url);
  const position = /^:(\d+):(\d+)/.exec(frames.split(url)[1] ?? '');
  const [, line, column] = position?.map(Number) ?? [];
  return new InputError({ source: file, line, column }, `${doing}: ${reasonOf(thrown)}`);
}
