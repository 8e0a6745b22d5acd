import { toHex } from '@exodus/bytes/hex.js';
import { z } from 'zod';
import { openMatch } from '../games/open.js';
import { systemCrypto, peerIdOf } from '../net/crypto.js';
import { watchMembers, type Charter } from '../protocol/charter.js';
import type { Bytes } from '../protocol/crypto.js';
import { ProtocolError } from '../protocol/limits.js';
import { openPacket } from '../protocol/packet.js';
import { chargeIn, type Charge } from '../referee/describe.js';
import { accusedIn, encodeProof, flawIn, memberIn } from '../referee/proof.js';
import {
  AS_OPTIONS,
  askingForCode,
  base64,
  base64Bytes,
  charterOfMatch,
  codeIn,
  PADDED,
  refusing,
  type HowToGive,
  type MatchCode,
  type Verified,
  type VerifyOptions,
} from './evidence.js';
import { verifyFormat1 } from './format-1/verify.js';

export const PROOF_FORMAT = 2;

/** Self-contained. Only `charter` and `proof` are evidence; the rest is read out of them, for a person. */
export interface ProofFile extends Charge {
  format: 1 | typeof PROOF_FORMAT;
  convicts: string;
  /** The accused's place on the roster. */
  peer: number;
  /** The match id, in hexadecimal. */
  match: string;
  /** The rules, and the members that the proof needs. In base64, like `proof`. */
  charter: string;
  proof: string;
}

export type Verification = Verified<ProofFile>;

const evidence = z.looseObject({ charter: base64Bytes, proof: base64Bytes });

/**
 * Checks a proof from nothing but its bytes and the charter. Throws a MissingPlugInError or a
 * MissingGameError if that takes code which is neither built in nor given.
 */
export function verifyEvidence(
  charter: Charter,
  packet: Bytes,
  code: MatchCode = {},
): Verification {
  return refusing(() => {
    const { watched, asked } = watchMembers(charter);
    const match = openMatch(systemCrypto, watched, code);
    const opened = openPacket(match, packet);
    if (opened?.type !== 'proof') throw new ProtocolError('its evidence is malformed');
    const { proof } = opened;
    const flaw = flawIn(match, proof);
    if (flaw) throw new ProtocolError(flaw);
    if (base64(encodeProof(proof)) !== base64(packet)) throw new ProtocolError(PADDED);
    const peer = accusedIn(proof);
    const summary = summaryOf(peer, memberIn(proof).publicKey, match.id, chargeIn(match, proof));
    const shown = { charter: base64(charter.excerpt(asked)), proof: base64(packet) };
    return { valid: true, file: { format: PROOF_FORMAT, ...summary, ...shown } };
  });
}

function summaryOf(
  peer: number,
  publicKey: Bytes,
  matchId: Bytes,
  charge: Charge,
): Omit<ProofFile, 'format' | 'charter' | 'proof'> {
  return {
    convicts: peerIdOf(publicKey),
    peer,
    match: toHex(matchId),
    ...charge,
  };
}

function verifyByFormat(
  { format, match, charter, proof }: z.output<typeof evidence>,
  code: MatchCode,
): Verification {
  if (format !== 1)
    return refusing(() => verifyEvidence(charterOfMatch(charter, match), proof, code));
  const shown = verifyFormat1(charter, proof, code.plugIns ?? []);
  if (!shown.valid) return shown;
  const summary = summaryOf(shown.peer, shown.publicKey, shown.matchId, shown.charge);
  return {
    valid: true,
    file: { format, ...summary, charter: base64(charter), proof: base64(proof) },
  };
}

/**
 * Checks the parsed JSON of a proof file, and that its summary names what its evidence shows. A
 * proof holds no code: if it rests on a plug-in or a game that is not given, this throws an InputError.
 */
export function verifyProof(json: unknown, options: VerifyOptions = {}): Verification {
  return verifyProofFrom(json, codeIn(options), 'proof', AS_OPTIONS);
}

/** `how` tells the user how to give code that is missing. */
export function verifyProofFrom(
  json: unknown,
  code: MatchCode,
  source: string,
  how: HowToGive,
): Verification {
  return askingForCode(code, { source, kind: 'proof', how }, () => verifyFile(json, code));
}

function verifyFile(json: unknown, code: MatchCode): Verification {
  const parsed = evidence.safeParse(json);
  if (!parsed.success)
    return { valid: false, reason: 'its "charter" or "proof" is missing, or is not base64' };
  const verification = verifyByFormat(parsed.data, code);
  if (!verification.valid) return verification;
  const { file } = verification;
  if (file.charter !== base64(parsed.data.charter)) return { valid: false, reason: PADDED };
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
