import { z } from 'zod';
import { openMatch } from '../games/open.js';
import type { LoadedKernel } from '../games/plug-ins/load.js';
import { MissingPlugInError } from '../games/race/kernel-schedule.js';
import { InputError, quoted } from '../io/input-error.js';
import { nodeCrypto, peerIdOf } from '../net/crypto.js';
import type { Bytes } from '../protocol/crypto.js';
import { ProtocolError } from '../protocol/limits.js';
import type { Match } from '../protocol/match.js';
import { openPacket } from '../protocol/packet.js';
import { chargeIn, type Charge } from '../referee/describe.js';
import { accusedIn, encodeProof, flawIn } from '../referee/proof.js';

export const PROOF_FORMAT = 1;

/** Self-contained. Only `charter` and `proof` are evidence; the rest is read out of them, for a person. */
export interface ProofFile extends Charge {
  format: typeof PROOF_FORMAT;
  convicts: string;
  /** The accused's place on the roster. */
  peer: number;
  /** The match id, in hexadecimal. */
  match: string;
  /** Base64, like `proof`. */
  charter: string;
  proof: string;
}

export type Verification = { valid: true; file: ProofFile } | { valid: false; reason: string };

const base64 = (bytes: Bytes): string => Buffer.from(bytes).toString('base64');

// Spare bits in the last character could differ unnoticed, so only the canonical spelling passes.
const bytes = z
  .string()
  .transform((text) => ({ text, decoded: new Uint8Array(Buffer.from(text, 'base64')) }))
  .refine(({ text, decoded }) => base64(decoded) === text)
  .transform(({ decoded }) => decoded);

const evidence = z.looseObject({ charter: bytes, proof: bytes });

interface Chartered {
  match: Match;
  /** The charter, in base64. */
  text: string;
  plugIns: readonly LoadedKernel[];
}

// The proofs of one match come one after another, and its charter may be megabytes long.
let last: WeakRef<Chartered> | undefined;

function chartered(charter: Bytes, plugIns: readonly LoadedKernel[]): Chartered {
  const known = last?.deref();
  if (
    known?.plugIns.length === plugIns.length &&
    known.plugIns.every((plugIn, i) => plugIn === plugIns[i]) &&
    Buffer.compare(known.match.charter, charter) === 0
  )
    return known;
  const match = openMatch(nodeCrypto, new Uint8Array(charter), { plugIns });
  const read = { match, text: base64(charter), plugIns: [...plugIns] };
  last = new WeakRef(read);
  return read;
}

/**
 * Checks a proof from nothing but its bytes and the charter's. Throws a MissingPlugInError if that
 * takes a kernel which is neither built in nor among the `plugIns`.
 */
export function verifyEvidence(
  charter: Bytes,
  packet: Bytes,
  plugIns: readonly LoadedKernel[] = [],
): Verification {
  let match: Match, text: string;
  try {
    ({ match, text } = chartered(charter, plugIns));
  } catch (error) {
    if (error instanceof ProtocolError) return { valid: false, reason: error.message };
    throw error;
  }
  const opened = openPacket(match, packet);
  if (opened?.type !== 'proof') return { valid: false, reason: 'its evidence is malformed' };
  const { proof } = opened;
  const flaw = flawIn(proof);
  if (flaw) return { valid: false, reason: flaw };
  if (base64(encodeProof(proof)) !== base64(packet))
    return { valid: false, reason: 'its evidence holds bytes that prove nothing' };

  const peer = accusedIn(proof);
  const convicts = peerIdOf(match.members[peer].publicKey);
  return {
    valid: true,
    file: {
      format: PROOF_FORMAT,
      convicts,
      peer,
      match: Buffer.from(match.id).toString('hex'),
      ...chargeIn(match, proof),
      charter: text,
      proof: base64(packet),
    },
  };
}

/**
 * Checks the parsed JSON of a proof file, and that its summary names what its evidence shows. A
 * proof holds no code: if it rests on a plug-in that is not among `kernels`, this throws an InputError.
 */
export function verifyProof(
  json: unknown,
  { kernels = [] }: { kernels?: readonly LoadedKernel[] } = {},
): Verification {
  return verifyProofFrom(json, kernels, 'proof', 'in `kernels`');
}

/** A missing plug-in does not make a proof invalid, so it is an error, which says `how` to give one. */
export function verifyProofFrom(
  json: unknown,
  given: readonly LoadedKernel[],
  source: string,
  how: string,
): Verification {
  try {
    return verifyFile(json, given);
  } catch (error) {
    if (!(error instanceof MissingPlugInError)) throw error;
    const spell = ({
      name,
      version,
      hash,
    }: Pick<LoadedKernel, 'name' | 'version' | 'hash'>): string =>
      `${quoted(name)}, version ${version}, hash ${Buffer.from(hash.subarray(0, 8)).toString('hex')}`;
    const other = given.find(({ name }) => name === error.wanted.name);
    const advice = other
      ? `${other.file} is ${spell(other)}; give the very module and shader that the match ran`
      : `a proof holds no code, so give that module ${how}, if you trust it to be run`;
    throw new InputError(
      { source },
      `checking this takes the plug-in ${spell(error.wanted)}; ${advice}`,
    );
  }
}

function verifyFile(json: unknown, plugIns: readonly LoadedKernel[]): Verification {
  const parsed = evidence.safeParse(json);
  if (!parsed.success)
    return { valid: false, reason: 'its "charter" or "proof" is missing, or is not base64' };
  const verification = verifyEvidence(parsed.data.charter, parsed.data.proof, plugIns);
  if (!verification.valid) return verification;
  const { file } = verification;
  const misstated = (['format', 'convicts', 'peer', 'match', 'offence', 'tick'] as const).find(
    (key) => parsed.data[key] !== file[key],
  );
  return misstated
    ? {
        valid: false,
        reason: `its "${misstated}" is not what its evidence shows, which is ${file[misstated]}`,
      }
    : verification;
}
