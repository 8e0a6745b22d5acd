// Reads the files that `verify` checks: proofs and podiums.
import { z } from 'zod';
import type { MatchCode } from '../embed/evidence.js';
import { PODIUM_FORMAT, verifyPodiumFrom, type PodiumVerification } from '../embed/podium-file.js';
import { PROOF_FORMAT, verifyProofFrom, type Verification } from '../embed/proof-file.js';
import { readText } from '../io/files.js';
import { InputError } from '../io/input-error.js';

/** A proof of format 1 holds the whole charter. With the most peers, each on a track, that takes over half of this. */
const MAX_PROOF_BYTES = 8 * 1024 * 1024;
/** A podium grows with its places and its match. JavaScript's longest string is twice this. */
export const MAX_PODIUM_BYTES = 256 * 1024 * 1024;

const HOW = { kernel: 'with --kernel FILE', game: 'with --game FILE' };
const proofKeys = z.object({ format: z.number(), proof: z.string() });
// A result has a podium too.
const podiumKeys = z
  .looseObject({})
  .refine((file) => 'chains' in file || ('podium' in file && 'charter' in file));

export type Checked =
  | { kind: 'proof'; verification: Verification }
  | { kind: 'podium'; verification: PodiumVerification };

/** The file's JSON, with nothing in it checked. */
export function readProofJson(source: string, maxBytes = MAX_PROOF_BYTES): unknown {
  const text = readText(source, maxBytes);
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new InputError(
      { source },
      `a proof or a podium is a JSON file, and this is not, or is cut short: ${(error as Error).message}`,
    );
  }
}

/** Throws an InputError for a file that is neither a proof nor a podium, is of a later format, or lacks its code. */
export function verifyFile(source: string, code: MatchCode = {}): Checked {
  const json = readProofJson(source, MAX_PODIUM_BYTES);
  // A proof may have keys of any name, so it is tried second: it must not vouch for a podium beside it.
  const podium = podiumKeys.safeParse(json).data;
  if (podium) {
    if (typeof podium.format === 'number')
      refuseLater(source, 'podium', podium.format, PODIUM_FORMAT);
    return { kind: 'podium', verification: verifyPodiumFrom(json, code, source, HOW) };
  }
  const proof = proofKeys.safeParse(json).data;
  if (proof) {
    refuseLater(source, 'proof', proof.format, PROOF_FORMAT);
    return { kind: 'proof', verification: verifyProofFrom(json, code, source, HOW) };
  }
  throw new InputError(
    { source },
    'this is not a proof or a podium; `run --out` writes those as proofs/ and podium.json',
  );
}

function refuseLater(source: string, kind: string, format: number, newest: number): void {
  if (format <= newest) return;
  throw new InputError(
    { source },
    `this ${kind} has format ${format}, and this version reads up to ${newest}; upgrade Scrutineer`,
  );
}
