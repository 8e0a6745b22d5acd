import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { initSync, parse } from 'es-module-lexer';
import { readText } from '../../io/files.js';
import { InputError } from '../../io/input-error.js';
import { BUNDLED_GAMES } from '../bundled.js';
import { LoadedGame } from '../module/loaded.js';
import { importError, moduleError } from './module-error.js';

/** A bundle may hold its WebAssembly. */
const MAX_FILE_BYTES = 64 * 1024 * 1024;

/** By URL. */
const loaded = new Map<string, Promise<LoadedGame>>();
/** By path: the hash of each file that a game has imported. Node runs it only once. */
const imported = new Map<string, string>();

/** Runs the game in `path`, with all the rights of this process; or gives a bundled one by name. Throws an InputError. */
export async function loadGame(path: string): Promise<LoadedGame> {
  const bundled = BUNDLED_GAMES.get(path);
  if (bundled) return bundled;
  const [file, ...others] = filesOfGame(path);
  for (const other of others) {
    const hash = hashOf(readText(other, MAX_FILE_BYTES));
    if ((imported.get(other) ?? hash) !== hash)
      throw new InputError(
        { source: other },
        'this has changed since it was imported; start again',
      );
    imported.set(other, hash);
  }
  const code = readText(file, MAX_FILE_BYTES);
  // With its hash in the URL, a file that has been edited is imported anew.
  const url = `${pathToFileURL(file).href}?${hashOf(code)}`;
  if (!loaded.has(url)) loaded.set(url, importGame(file, url, others));
  return loaded.get(url)!;
}

/** A game's module, and all the code that it reaches by relative paths. None of it is run. */
export function filesOfGame(module: string): string[] {
  if (BUNDLED_GAMES.has(module)) return [];
  if (module === 'race')
    throw new InputError(
      { source: module },
      'the race is built in, and is no module; leave --game out',
    );
  initSync();
  const files = new Set([resolve(module)]);
  for (const file of files) {
    for (const name of importsIn(readText(file, MAX_FILE_BYTES))) {
      const path = resolve(dirname(file), name);
      if (/^\.\.?\/.*\.([cm]?[jt]s|json)$/.test(name) && existsSync(path)) files.add(path);
    }
  }
  return [...files];
}

function importsIn(code: string): string[] {
  try {
    return parse(code)[0].flatMap(({ n: name }) => name ?? []);
  } catch {
    // Importing it will say what is wrong, and where.
    return [];
  }
}

async function importGame(file: string, url: string, imports: string[]): Promise<LoadedGame> {
  const { default: game } = (await import(url).catch((error: unknown) => {
    const errors = [file, ...imports].map((one) =>
      importError(one, readText(one, MAX_FILE_BYTES), error),
    );
    throw errors.find(({ place }) => place.line !== undefined) ?? errors[0];
  })) as { default?: unknown };
  if (game === undefined) {
    const problem =
      'a game is its default export: export default { name, version, spawn, step, … }';
    throw new InputError({ source: file }, problem);
  }
  return new LoadedGame(game, file, (doing, thrown) => moduleError(file, doing, thrown)).ready();
}

function hashOf(text: string): string {
  return createHash('sha256').update(text).digest('hex');
}
