import { z } from 'zod';
import { PROOF_FORMAT, verifyProofFrom, type Verification } from '../embed/proof-file.js';
import type { LoadedKernel } from '../games/plug-ins/load.js';
import { readText } from '../io/files.js';
import { InputError } from '../io/input-error.js';

/** A proof holds the charter, and with the most peers, each on a track, that takes over half of this. */
const MAX_FILE_BYTES = 8 * 1024 * 1024;

/** The file's JSON, with nothing in it checked. */
export function readProofJson(source: string): unknown {
  const text = readText(source, MAX_FILE_BYTES);
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new InputError(
      { source },
      `a proof is a JSON file, and this is not: ${(error as Error).message}`,
    );
  }
}

/** Throws an InputError for a file that is no proof at all, is of a later format, or lacks its plug-in. */
export function readProof(source: string, plugIns: readonly LoadedKernel[] = []): Verification {
  const json = readProofJson(source);
  const { data } = z.object({ format: z.number(), proof: z.string() }).safeParse(json);
  if (!data)
    throw new InputError(
      { source },
      'this is not a proof; those are in the proofs/ folder that `run --out` writes',
    );
  if (data.format > PROOF_FORMAT) {
    throw new InputError(
      { source },
      `this proof has format ${data.format}, and this version reads up to ${PROOF_FORMAT}; upgrade Scrutineer`,
    );
  }
  return verifyProofFrom(json, plugIns, source, 'with --kernel FILE');
}
