// How a player enters a match that has begun. It signs an application, and the admitter gives that a place.
import { concat } from 'uint8arrays/concat';
import { equals } from 'uint8arrays/equals';
import type { Charter, Member } from './charter.js';
import { tryDecode } from './codec.js';
import {
  HASH_BYTES,
  NO_BYTES,
  TAG,
  type Bytes,
  type Crypto,
  type Identity,
  type Signer,
} from './crypto.js';
import { Admission, Application, type Signed } from './generated/wire.js';
import { LIMITS } from './limits.js';

/** A member that was admitted after the charter was written. */
export interface Admitted extends Member {
  index: number;
  signed: Signed;
}

interface Context {
  crypto: Crypto;
  charter: Pick<Charter, 'id' | 'rules' | 'peers'>;
}

/**
 * A player plays only under an admission that holds the hash of its own secret. So one that has lost
 * its store cannot be led to sign an epoch a second time.
 */
export function linkOf(crypto: Crypto, secret: Bytes): Bytes {
  return crypto.hash(TAG.joining, secret);
}

export function sealApplication(
  { crypto, charter }: Context,
  { signer, secret }: Omit<Identity, 'index'>,
): Signed {
  const payload = Application.encode({ publicKey: signer.publicKey, tip: linkOf(crypto, secret) });
  return { payload, signature: signer.sign(concat([TAG.joining, charter.id, payload])) };
}

/** Undefined unless its own key has signed it for this match. */
export function readApplication(
  { crypto, charter }: Context,
  { payload, signature }: Signed,
): Application | undefined {
  const application = tryDecode(Application, payload);
  const sound =
    application?.tip.length === HASH_BYTES &&
    equals(Application.encode(application), payload) &&
    crypto.verify(application.publicKey, concat([TAG.joining, charter.id, payload]), signature);
  return sound ? application : undefined;
}

export function sealAdmission({ charter }: Context, signer: Signer, admission: Admission): Signed {
  const payload = Admission.encode(admission);
  return { payload, signature: signer.sign(concat([TAG.admitting, charter.id, payload])) };
}

/** The place that it gives, with no signature checked. */
export function indexIn({ payload }: Signed): number | undefined {
  return tryDecode(Admission, payload)?.index;
}

/** Undefined unless both the player and the admitter have signed it. Segments quote it, so it may not be padded. */
export function readAdmission(context: Context, signed: Signed): Admitted | undefined {
  const { crypto, charter } = context;
  const admission = tryDecode(Admission, signed.payload);
  if (!admission?.application || !equals(Admission.encode(admission), signed.payload))
    return undefined;
  const { index, firstEpoch } = admission;
  const message = concat([TAG.admitting, charter.id, signed.payload]);
  const application =
    index >= charter.peers &&
    index < LIMITS.members &&
    crypto.verify(charter.rules.admitter, message, signed.signature) &&
    readApplication(context, admission.application);
  if (!application) return undefined;
  return {
    index,
    firstEpoch,
    signed: { payload: signed.payload.slice(), signature: signed.signature.slice() },
    publicKey: application.publicKey.slice(),
    link: application.tip.slice(),
    data: NO_BYTES,
    admission: crypto.hash(message),
  };
}
