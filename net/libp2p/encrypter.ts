// Noise, as any libp2p node speaks it, at less cost for a connection and for a small frame.
import { noise, pureJsCrypto, type ICryptoInterface } from '@chainsafe/libp2p-noise';
import type { MessageStream } from '@libp2p/interface';
import { randomBytes } from 'node:crypto';
import sodium from 'sodium-native';
import { systemCrypto } from '../crypto.js';

const TAG_BYTES = sodium.crypto_aead_chacha20poly1305_ietf_ABYTES;

function keyPairOf(privateKey: Uint8Array): ReturnType<ICryptoInterface['generateX25519KeyPair']> {
  const publicKey = new Uint8Array(sodium.crypto_scalarmult_BYTES);
  sodium.crypto_scalarmult_base(publicKey, privateKey);
  return { publicKey, privateKey };
}

/** With Noise's default, Node parses each key from DER, which is nearly half of a connection's cost. */
const sodiumCrypto: ICryptoInterface = {
  ...pureJsCrypto,
  hashSHA256: (data) => systemCrypto.hash(data.subarray()),
  generateX25519KeyPair: () => keyPairOf(randomBytes(sodium.crypto_scalarmult_SCALARBYTES)),
  generateX25519KeyPairFromSeed: keyPairOf,
  generateX25519SharedKey(privateKey, publicKey) {
    const shared = new Uint8Array(sodium.crypto_scalarmult_BYTES);
    sodium.crypto_scalarmult(shared, privateKey.subarray(), publicKey.subarray());
    return shared;
  },
  chaCha20Poly1305Encrypt(plaintext, nonce, ad, key) {
    const plain = plaintext.subarray();
    const sealed = Buffer.allocUnsafe(plain.length + TAG_BYTES);
    sodium.crypto_aead_chacha20poly1305_ietf_encrypt(sealed, plain, ad, null, nonce, key);
    return sealed;
  },
  chaCha20Poly1305Decrypt(ciphertext, nonce, ad, key) {
    const sealed = ciphertext.subarray();
    const plain = Buffer.allocUnsafe(sealed.length - TAG_BYTES);
    sodium.crypto_aead_chacha20poly1305_ietf_decrypt(plain, null, sealed, ad, nonce, key);
    return plain;
  },
};

/** Otherwise a frame's length and its body are two system calls, and two TCP segments. */
function writingWhole(socket: MessageStream): MessageStream {
  const send = socket.send.bind(socket);
  socket.send = (data) => send(data.subarray());
  return socket;
}

export const encrypter: ReturnType<typeof noise> = (components) => {
  const plain = noise({ crypto: sodiumCrypto })(components);
  return {
    protocol: plain.protocol,
    secureInbound: (socket, options) => plain.secureInbound(writingWhole(socket), options),
    secureOutbound: (socket, options) => plain.secureOutbound(writingWhole(socket), options),
  };
};
