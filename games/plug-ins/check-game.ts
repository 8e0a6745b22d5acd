import { pathToFileURL } from 'node:url';
import type { Crypto } from '../../protocol/crypto.js';
import { diagnoseGame, FORBIDDEN, type GameCheck } from '../module/diagnosis.js';
import { noticeCalls } from '../module/self-check.js';
import { filesOfGame, loadGame } from './load-game.js';

export interface GameReport {
  format: 1;
  name: string;
  version: number;
  /** What a charter holds, in hexadecimal. Null if the game does not play the same twice. */
  fingerprint: string | null;
  tick_rate: number;
  /** Whether no check failed. */
  passed: boolean;
  /** `plays`, `random`, `clock`, `maths`, `restore`, `replay` and `junk`. */
  checks: GameCheck[];
}

export interface CheckGameOptions {
  options?: object;
  /** 60 if unset. */
  tickRate?: number;
}

/** Runs the game in `file`, or a bundled one. Throws an InputError if it cannot be loaded, or given these options. */
export async function checkGameFile(
  crypto: Crypto,
  file: string,
  { options, tickRate = 60 }: CheckGameOptions = {},
): Promise<GameReport> {
  const called = new Set<string>();
  // Other code runs while the game loads, so until then only calls from its own files count.
  let own: string[] | undefined = filesOfGame(file).map((path) => pathToFileURL(path).href);
  const add = (name: string): unknown =>
    (own?.some((url) => new Error().stack!.includes(url)) ?? true) && called.add(name);
  const spied = Object.values(FORBIDDEN).flatMap((one) => one.spied);
  // Before the import, since a module may take `sin` out of `Math` as it loads.
  const stop = noticeCalls(spied, { add });
  try {
    const game = await loadGame(file);
    own = undefined;
    const json = game.options(options);
    const { fingerprint, checks } = diagnoseGame(crypto, game, { json, tickRate }, called);
    const { name, version } = game.module;
    return {
      format: 1,
      name,
      version,
      fingerprint: fingerprint ? Buffer.from(fingerprint).toString('hex') : null,
      tick_rate: tickRate,
      passed: checks.every(({ outcome }) => outcome !== 'failed'),
      checks,
    };
  } finally {
    stop();
  }
}
