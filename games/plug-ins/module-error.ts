import { spawnSync } from 'node:child_process';
import { pathToFileURL } from 'node:url';
import { InputError } from '../../io/input-error.js';
import { reasonOf } from '../../io/reason.js';

/** What a module threw, as an InputError at the module's line if the stack shows one. */
export function moduleError(file: string, doing: string, thrown: unknown): InputError {
  const stack = thrown instanceof Error ? (thrown.stack ?? '') : '';
  // Tools that rewrite stacks show the URL that it was imported by, and not the name that it was given.
  const url = pathToFileURL(file).href;
  const frames = stack.replace(/data:text\/javascript;base64,[\w+/=]+/g, () => url);
  const position = /^(?:\?\w+)?:(\d+):(\d+)/.exec(frames.split(url)[1] ?? '');
  const [, line, column] = position?.map(Number) ?? [];
  return new InputError({ source: file, line, column }, `${doing}: ${reasonOf(thrown)}`);
}

/** Why a module could not be imported. */
export function importError(file: string, code: string, thrown: unknown): InputError {
  const line = thrown instanceof SyntaxError ? lineOfSyntaxError(code) : undefined;
  if (line === undefined) return moduleError(file, 'it threw as it was imported', thrown);
  return new InputError(
    { source: file, line },
    `this is not a JavaScript module: ${(thrown as Error).message}`,
  );
}

/** A failed `import` gives no line number. `node --check` does, and runs no code. */
function lineOfSyntaxError(code: string): number | undefined {
  const { stderr } = spawnSync(process.execPath, ['--input-type=module', '--check'], {
    input: code,
    encoding: 'utf8',
  });
  const [, line] = /^\[stdin\]:(\d+)/m.exec(stderr ?? '') ?? [];
  return line === undefined ? undefined : Number(line);
}
