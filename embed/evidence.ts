// What proof files and podium files have in common.
import { z } from 'zod';
import type { LoadedKernel } from '../games/plug-ins/load.js';
import { MissingPlugInError } from '../games/race/kernel-schedule.js';
import { InputError, quoted } from '../io/input-error.js';
import type { Bytes } from '../protocol/crypto.js';
import { ProtocolError } from '../protocol/limits.js';

export type Verified<File> = { valid: true; file: File } | { valid: false; reason: string };

export const PADDED = 'its evidence holds bytes that prove nothing';

export const base64 = (bytes: Bytes): string => Buffer.from(bytes).toString('base64');

// Spare bits in the last character could differ unnoticed, so only the canonical spelling passes.
export const base64Bytes = z
  .string()
  .transform((text) => ({ text, decoded: new Uint8Array(Buffer.from(text, 'base64')) }))
  .refine(({ text, decoded }) => base64(decoded) === text)
  .transform(({ decoded }) => decoded);

/** Turns a ProtocolError into a refusal. */
export function refusing<File>(verify: () => Verified<File>): Verified<File> {
  try {
    return verify();
  } catch (error) {
    if (error instanceof ProtocolError) return { valid: false, reason: error.message };
    throw error;
  }
}

/** A missing plug-in does not make a file invalid, so it is an InputError, which says `how` to give one. */
export function askingForPlugIns<T>(
  given: readonly LoadedKernel[],
  { source, kind, how }: { source: string; kind: 'proof' | 'podium'; how: string },
  verify: () => T,
): T {
  try {
    return verify();
  } catch (error) {
    if (!(error instanceof MissingPlugInError)) throw error;
    const other = given.find(({ name }) => name === error.wanted.name);
    const advice = other
      ? `${other.file} is ${spell(other)}; give the very module and shader that the match ran`
      : `a ${kind} holds no code, so give that module ${how}, if you trust it to be run`;
    throw new InputError(
      { source },
      `checking this takes the plug-in ${spell(error.wanted)}; ${advice}`,
    );
  }
}

function spell({ name, version, hash }: Pick<LoadedKernel, 'name' | 'version' | 'hash'>): string {
  return `${quoted(name)}, version ${version}, hash ${Buffer.from(hash.subarray(0, 8)).toString('hex')}`;
}
