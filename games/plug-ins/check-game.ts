import { pathToFileURL } from 'node:url';
import { reasonOf } from '../../io/reason.js';
import type { Crypto } from '../../protocol/crypto.js';
import type { Device } from '../device.js';
import { diagnoseGame, FORBIDDEN, type Diagnosis, type GameCheck } from '../module/diagnosis.js';
import type { LoadedGame } from '../module/loaded.js';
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
  /** `plays`, `random`, `clock`, `maths`, `restore`, `replay` and `junk`; and `shader`, if it has one. */
  checks: GameCheck[];
}

export interface CheckGameOptions {
  options?: object;
  /** 60 if unset. */
  tickRate?: number;
}

/** Rejects if there is none, with what to install. */
type OpenGpu = () => Promise<Device & { close(): Promise<void> }>;

/** Runs the game in `file`, or a bundled one. Throws an InputError if it cannot be loaded, or given these options. */
export async function checkGameFile(
  crypto: Crypto,
  openGpu: OpenGpu,
  file: string,
  { options, tickRate = 60 }: CheckGameOptions = {},
): Promise<GameReport> {
  const { game, fingerprint, checks, tryShader } = await diagnoseFile(
    crypto,
    file,
    options,
    tickRate,
  );
  const { name, version, wgsl } = game.module;
  if (wgsl !== undefined) checks.push(await checkShader(openGpu, tryShader));
  return {
    format: 1,
    name,
    version,
    fingerprint: fingerprint ? Buffer.from(fingerprint).toString('hex') : null,
    tick_rate: tickRate,
    passed: checks.every(({ outcome }) => outcome !== 'failed'),
    checks,
  };
}

async function checkShader(
  openGpu: OpenGpu,
  tryShader: Diagnosis['tryShader'],
): Promise<GameCheck> {
  const skipped = (detail: string): GameCheck => ({ check: 'shader', outcome: 'skipped', detail });
  if (!tryShader) return skipped('it needs "junk" to pass');
  const gpu = await openGpu().catch(reasonOf);
  if (typeof gpu === 'string') return skipped(gpu);
  return tryShader(gpu).finally(() => gpu.close());
}

async function diagnoseFile(
  crypto: Crypto,
  file: string,
  options: object | undefined,
  tickRate: number,
): Promise<Diagnosis & { game: LoadedGame }> {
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
    return { game, ...diagnoseGame(crypto, game, { json, tickRate }, called) };
  } finally {
    stop();
  }
}
