// What proof files and podium files have in common.
import { fromBase64, toBase64 } from '@exodus/bytes/base64.js';
import { toHex } from '@exodus/bytes/hex.js';
import { z } from 'zod';
import { MissingGameError } from '../games/module/game.js';
import type { AnyGameModule } from '../games/module/contract.js';
import { LoadedGame } from '../games/module/loaded.js';
import type { LoadedKernel } from '../games/plug-ins/loaded.js';
import { MissingPlugInError } from '../games/race/kernel-schedule.js';
import { InputError, quoted } from '../io/input-error.js';
import { systemCrypto } from '../net/crypto.js';
import { readExcerpt, type Charter } from '../protocol/charter.js';
import type { Bytes } from '../protocol/crypto.js';
import { ProtocolError } from '../protocol/limits.js';

export type Verified<File> = { valid: true; file: File } | { valid: false; reason: string };

/** The user's code that a match was played by. No file holds any. */
export interface MatchCode {
  plugIns?: readonly LoadedKernel[];
  game?: LoadedGame;
}

/** How the user gives each kind of code. */
export type HowToGive = Record<'kernel' | 'game', string>;
export const AS_OPTIONS: HowToGive = { kernel: 'in `kernels`', game: 'as `game`' };

/** What the library's callers give to check a file. */
export interface VerifyOptions {
  kernels?: readonly LoadedKernel[];
  /** If it has a `load`, call that first. */
  game?: AnyGameModule;
}

export function codeIn({ kernels, game }: VerifyOptions): MatchCode {
  return { plugIns: kernels, game: game && LoadedGame.of(game, 'game') };
}

export const PADDED = 'its evidence holds bytes that prove nothing';

export const base64 = (bytes: Bytes): string => toBase64(bytes);

// Spare bits in the last character could differ unnoticed, so only the canonical spelling passes.
export const base64Bytes = z.string().transform((text, context) => {
  try {
    return new Uint8Array(fromBase64(text, { padding: true }));
  } catch {
    context.addIssue('this is not base64');
    return z.NEVER;
  }
});

export function expectSame(key: string, stated: unknown, shown: string | number): void {
  if (stated !== shown)
    throw new ProtocolError(`its "${key}" is not what its evidence shows, which is ${shown}`);
}

/** Checked before the game is opened, so that a damaged charter is not taken for another game's. */
export function charterOfMatch(excerpt: Bytes, statedId: unknown): Charter {
  const charter = readExcerpt(systemCrypto, excerpt);
  expectSame('match', statedId, toHex(charter.id));
  return charter;
}

/** Turns a ProtocolError into a refusal. */
export function refusing<File>(verify: () => Verified<File>): Verified<File> {
  try {
    return verify();
  } catch (error) {
    if (error instanceof ProtocolError) return { valid: false, reason: error.message };
    throw error;
  }
}

/** Missing code does not make a file invalid, so it is an InputError, which says `how` to give it. */
export function askingForCode<T>(
  { plugIns = [], game }: MatchCode,
  { source, kind, how }: { source: string; kind: 'proof' | 'podium'; how: HowToGive },
  verify: () => T,
): T {
  const give = (way: string): string =>
    `a ${kind} holds no code, so give that module ${way}, if you trust it to be run`;
  try {
    return verify();
  } catch (error) {
    if (error instanceof MissingGameError) {
      const { name, version } = error.wanted;
      const advice = game
        ? `${game.source} is another game, version or build; give the one that the match ran`
        : give(how.game);
      const problem = `checking this takes the game ${quoted(name)}, version ${version}; ${advice}`;
      throw new InputError({ source }, problem);
    }
    if (!(error instanceof MissingPlugInError)) throw error;
    const other = plugIns.find(({ name }) => name === error.wanted.name);
    const advice = other
      ? `${other.file} is ${spell(other)}; give the very module and shader that the match ran`
      : give(how.kernel);
    throw new InputError(
      { source },
      `checking this takes the plug-in ${spell(error.wanted)}; ${advice}`,
    );
  }
}

function spell({ name, version, hash }: Pick<LoadedKernel, 'name' | 'version' | 'hash'>): string {
  return `${quoted(name)}, version ${version}, hash ${toHex(hash.subarray(0, 8))}`;
}
