// Signatures that satisfy Ed25519's equation, and on which implementations disagree.
import { createHash } from 'node:crypto';
import { expect, it } from 'vitest';
import { keyFromSeed, systemCrypto, signerFor } from '../../net/crypto.js';
import { badSegment, encodeProof } from '../../referee/proof.js';
import { secretFor } from '../../sim/participants/participants.js';
import { verifyEvidence, verifyProof } from '../../embed/proof-file.js';
import { jumpAt, table } from '../support/table.js';

const ORDER = 2n ** 252n + 27742317777372353535851937790883648493n;
const numberOf = (bytes) => BigInt(`0x${Buffer.from(bytes).reverse().toString('hex')}`);
const bytesOf = (number) => Buffer.from(number.toString(16).padStart(64, '0'), 'hex').reverse();
const sha512 = (...parts) => createHash('sha512').update(Buffer.concat(parts)).digest();

/** A point with its discrete logarithm, as RFC 8032 derives them from a seed. */
function pointOf({ raw, publicKey }) {
  const bits = numberOf(sha512(raw.subarray(0, 32)).subarray(0, 32));
  return { scalar: (bits & (2n ** 254n - 8n)) | (2n ** 254n), bytes: publicKey.raw };
}
const IDENTITY = { scalar: 0n, bytes: bytesOf(1n) };

function signWith(key, nonce, message, excess = 0n) {
  const challenge = numberOf(sha512(nonce.bytes, key.bytes, message));
  const s = ((nonce.scalar + challenge * key.scalar) % ORDER) + excess;
  return new Uint8Array(Buffer.concat([nonce.bytes, bytesOf(s)]));
}

const privateKey = await keyFromSeed(secretFor(1, 'key'));
const key = pointOf(privateKey);
const nonce = pointOf(await keyFromSeed(secretFor(2, 'key')));
const message = Uint8Array.of(1, 2, 3);
const sound = signWith(key, nonce, message);

it.each([
  ['an ordinary signature', true, key.bytes, sound],
  ['its own signature', true, key.bytes, signerFor(privateKey).sign(message)],
  ['an R of small order', false, key.bytes, signWith(key, IDENTITY, message)],
  ['a key of small order', false, IDENTITY.bytes, signWith(IDENTITY, nonce, message)],
  ['an S that is not reduced', false, key.bytes, signWith(key, nonce, message, ORDER)],
  ['a signature with a byte more', false, key.bytes, Uint8Array.of(...sound, 0)],
  ['a signature with a byte less', false, key.bytes, sound.subarray(0, -1)],
  ['a key with a byte more', false, Uint8Array.of(...key.bytes, 0), sound],
  ['no key', false, new Uint8Array(0), sound],
])('takes %s as valid: %s', (_, valid, publicKey, signature) => {
  expect(systemCrypto.verify(publicKey, message, signature)).toBe(valid);
});

it('refuses a proof file whose segment is signed with an R of small order', async () => {
  const { match, participants, fly } = await table({ game: { epoch: '200 ms' } });
  const [cheater] = participants.roster;
  const evidenceWith = (r) => {
    cheater.identity.signer.sign = (bytes) => signWith(pointOf(cheater.key), r, bytes);
    return encodeProof(badSegment(fly(0, 1, jumpAt(4))[0]));
  };
  const { file } = verifyEvidence(match.charter, evidenceWith(nonce));
  expect(verifyProof(file).valid).toBe(true);
  const weak = { ...file, proof: Buffer.from(evidenceWith(IDENTITY)).toString('base64') };
  expect(verifyProof(weak)).toEqual({
    valid: false,
    reason: expect.stringMatching(/not what its author signed/),
  });
});
