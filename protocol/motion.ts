// A member's signed word that play should end with some epoch, or that another member is absent. No proof depends on one.
import { concat } from 'uint8arrays/concat';
import { tryDecode } from './codec.js';
import { TAG, type Bytes, type Signer } from './crypto.js';
import * as wire from './generated/wire.js';
import type { Match } from './match.js';

/** Three numbers, with their tags. Motions are passed on, so padding must not swell them. */
const MOST_BYTES = 16;

export interface Motion extends wire.Motion {
  signed: wire.Signed;
}

function signedBytes(match: Match, member: number, payload: Bytes): Bytes {
  return concat([TAG.motion, match.id, match.member(member).admission, payload]);
}

export function sealMotion(match: Match, signer: Signer, motion: wire.Motion): Motion {
  const payload = wire.Motion.encode(motion);
  const signature = signer.sign(signedBytes(match, motion.member, payload));
  return { ...motion, signed: { payload, signature } };
}

/** With no signature checked. */
export function readMotion(signed: wire.Signed): Motion | undefined {
  const motion = signed.payload.length <= MOST_BYTES && tryDecode(wire.Motion, signed.payload);
  return motion ? { ...motion, signed } : undefined;
}

export function isAuthentic(match: Match, { member, signed }: Motion): boolean {
  const message = signedBytes(match, member, signed.payload);
  return match.crypto.verify(match.member(member).publicKey, message, signed.signature);
}
