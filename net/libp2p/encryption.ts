// Noise as it is on the wire, but with less waste around it.
import { createCipheriv, createDecipheriv, createHash } from 'node:crypto';
import { createPrivateKey, createPublicKey, diffieHellman, generateKeyPairSync } from 'node:crypto';
import { noise, pureJsCrypto, type ICryptoInterface } from '@chainsafe/libp2p-noise';
import type { ConnectionEncrypter, MessageStream } from '@libp2p/interface';

const [CIPHER, TAG_BYTES] = ['chacha20-poly1305', 16] as const;
const X25519 = { kty: 'OKP', crv: 'X25519' };
const base64url = (bytes: Uint8Array): string => Buffer.from(bytes).toString('base64url');

/** Shorter frames are not worth a call for each of their pieces, nor longer ones a copy. */
const JOINED_BYTES = 4096;

/** Node's primitives, as by default. But the default imports keys as DER, which is most of a handshake. */
const crypto: ICryptoInterface = {
  ...pureJsCrypto,
  hashSHA256: (data) => createHash('sha256').update(data.subarray()).digest(),
  generateX25519KeyPair() {
    // Encoded as they are made: exporting a fresh key object can deadlock Node 20.
    const { publicKey, privateKey } = generateKeyPairSync('x25519', {
      publicKeyEncoding: { type: 'spki', format: 'der' },
      privateKeyEncoding: { type: 'pkcs8', format: 'der' },
    });
    return { publicKey: publicKey.subarray(-32), privateKey: privateKey.subarray(-32) };
  },
  generateX25519SharedKey(own, theirs) {
    const [d, x] = [base64url(own.subarray()), base64url(theirs.subarray())];
    return diffieHellman({
      // Node derives the public half, and only asks that there be one.
      privateKey: createPrivateKey({ format: 'jwk', key: { ...X25519, d, x: '' } }),
      publicKey: createPublicKey({ format: 'jwk', key: { ...X25519, x } }),
    });
  },
  chaCha20Poly1305Encrypt(plaintext, nonce, associated, key) {
    const cipher = createCipheriv(CIPHER, key, nonce, { authTagLength: TAG_BYTES });
    cipher.setAAD(associated, { plaintextLength: plaintext.length });
    if (plaintext instanceof Uint8Array || plaintext.length < JOINED_BYTES)
      return Buffer.concat([
        cipher.update(plaintext.subarray()),
        cipher.final(),
        cipher.getAuthTag(),
      ]);
    const sealed = plaintext.sublist(0, 0);
    for (const piece of plaintext) sealed.append(cipher.update(piece));
    cipher.final();
    sealed.append(cipher.getAuthTag());
    return sealed;
  },
  chaCha20Poly1305Decrypt(sealed, nonce, associated, key) {
    const bytes = sealed.subarray();
    const ciphertext = bytes.subarray(0, -TAG_BYTES);
    const decipher = createDecipheriv(CIPHER, key, nonce, { authTagLength: TAG_BYTES });
    decipher.setAAD(associated, { plaintextLength: ciphertext.length });
    decipher.setAuthTag(bytes.subarray(-TAG_BYTES));
    const plaintext = decipher.update(ciphertext);
    decipher.final();
    return plaintext;
  },
};

function thrifty<Socket extends MessageStream>(socket: Socket): Socket {
  // Otherwise a frame's length and its body are each a system call, and a TCP segment.
  const send = socket.send.bind(socket);
  socket.send = (data) => send(data.subarray());
  // Noise finds the end of each read by catching an error, whose stack costs more than decrypting.
  const dispatch = socket.dispatchEvent.bind(socket);
  socket.dispatchEvent = (event) => {
    const { stackTraceLimit } = Error;
    Error.stackTraceLimit = 0;
    try {
      return dispatch(event);
    } finally {
      Error.stackTraceLimit = stackTraceLimit;
    }
  };
  return socket;
}

export function leanNoise(
  components: Parameters<ReturnType<typeof noise>>[0],
): ConnectionEncrypter {
  const encrypter = noise({ crypto })(components);
  const inbound = encrypter.secureInbound.bind(encrypter);
  const outbound = encrypter.secureOutbound.bind(encrypter);
  encrypter.secureInbound = (socket, options) => inbound(thrifty(socket), options);
  encrypter.secureOutbound = (socket, options) => outbound(thrifty(socket), options);
  return encrypter;
}
