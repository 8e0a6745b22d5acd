// Signatures that satisfy Ed25519's equation, and on which implementations disagree.
import { createHash } from 'node:crypto';
import sodium from 'sodium-native';
import { keyFromSeed, signerFor } from '../../net/crypto.js';
import { secretFor } from '../../sim/participants/participants.js';

const ORDER = 2n ** 252n + 27742317777372353535851937790883648493n;
const numberOf = (bytes) => BigInt(`0x${Buffer.from(bytes).reverse().toString('hex')}`);
const bytesOf = (number) => Buffer.from(number.toString(16).padStart(64, '0'), 'hex').reverse();
const sha512 = (...parts) => createHash('sha512').update(Buffer.concat(parts)).digest();

/** A point with its discrete logarithm, as RFC 8032 derives them from a seed. */
export function pointOf({ raw, publicKey }) {
  const bits = numberOf(sha512(raw.subarray(0, 32)).subarray(0, 32));
  return { scalar: (bits & (2n ** 254n - 8n)) | (2n ** 254n), bytes: publicKey.raw };
}
export const IDENTITY = { scalar: 0n, bytes: bytesOf(1n) };

export function signWith(key, nonce, message, excess = 0n) {
  const challenge = numberOf(sha512(nonce.bytes, key.bytes, message));
  const s = ((nonce.scalar + challenge * key.scalar) % ORDER) + excess;
  return new Uint8Array(Buffer.concat([nonce.bytes, bytesOf(s)]));
}

export const privateKey = await keyFromSeed(secretFor(1, 'key'));
const key = pointOf(privateKey);
export const nonce = pointOf(await keyFromSeed(secretFor(2, 'key')));
const message = Uint8Array.of(1, 2, 3);
const sound = signWith(key, nonce, message);

/** Its scalar ignores `other`, which is of small order. */
function plus({ scalar, bytes }, other) {
  const sum = new Uint8Array(32);
  sodium.crypto_core_ed25519_add(sum, bytes, other.bytes);
  return { scalar, bytes: sum };
}

const PRIME = 2n ** 255n - 19n;
const ORDER_2 = { scalar: 0n, bytes: bytesOf(PRIME - 1n) };
const ORDER_4 = { scalar: 0n, bytes: bytesOf(0n) };
/** The identity, with a y that is not reduced, and with the sign of an x that is zero. */
const ALIASES = [PRIME + 1n, 2n ** 255n + 1n].map((y) => ({ scalar: 0n, bytes: bytesOf(y) }));

/** libsodium does not multiply by the cofactor, so under this key only an even challenge passes. */
const mixedKey = plus(key, ORDER_2);
const nonces = await Promise.all(
  Array.from({ length: 16 }, async (_, i) => pointOf(await keyFromSeed(secretFor(3 + i, 'key')))),
);
const underMixedKey = (parity) => {
  const challenge = ({ bytes }) => numberOf(sha512(bytes, mixedKey.bytes, message)) % ORDER;
  const r = nonces.find((one) => challenge(one) % 2n === parity);
  return [mixedKey.bytes, signWith(mixedKey, r, message)];
};

/** Each is a name, libsodium's verdict, a key, a signature and a message. */
export const SIGNATURES = [
  ['an ordinary signature', true, key.bytes, sound],
  ['its own signature', true, key.bytes, signerFor(privateKey).sign(message)],
  ['an R of small order', false, key.bytes, signWith(key, IDENTITY, message)],
  ['a key of small order', false, IDENTITY.bytes, signWith(IDENTITY, nonce, message)],
  ['an S that is not reduced', false, key.bytes, signWith(key, nonce, message, ORDER)],
  ['a signature with a byte more', false, key.bytes, Uint8Array.of(...sound, 0)],
  ['a signature with a byte less', false, key.bytes, sound.subarray(0, -1)],
  ['a key with a byte more', false, Uint8Array.of(...key.bytes, 0), sound],
  ['no key', false, new Uint8Array(0), sound],
  ['an R of mixed order', false, key.bytes, signWith(key, plus(nonce, ORDER_2), message)],
  ['a key of mixed order, whose small part cancels', true, ...underMixedKey(0n)],
  ['a key of mixed order, whose small part stays', false, ...underMixedKey(1n)],
  ...[ORDER_2, ORDER_4, ...ALIASES].flatMap((point) => {
    const hex = point.bytes.toString('hex');
    return [
      [`the key ${hex}`, false, point.bytes, signWith(point, nonce, message)],
      [`the R ${hex}`, false, key.bytes, signWith(key, point, message)],
    ];
  }),
  ['a key that is on no curve', false, bytesOf(2n), sound],
  ['no signature', false, key.bytes, new Uint8Array(0)],
  ['the signature of another message', false, key.bytes, signWith(key, nonce, Uint8Array.of(1))],
].map(([name, valid, ...bytes]) => [
  name,
  valid,
  ...bytes.map((one) => new Uint8Array(one)),
  message,
]);
