// What a page and Node must agree on. Both run this module.
import fc from 'fast-check';
import { openJs } from '../../backends/js/js.js';
import { loadKernel, ready, verifyPodium, verifyProof } from '../../embed/index.js';
import { packSegments } from '../../games/race/packed.js';
import { keyFromSeed, signerFor, systemCrypto } from '../../net/crypto.js';
import * as some from '../backends/batches.js';
import * as stepped from '../backends/stepped.js';

export async function verdicts(signatures) {
  await ready;
  return signatures.map(([, , key, signature, message]) =>
    systemCrypto.verify(key, message, signature),
  );
}

/** The lengths are round the edges of SHA-256's blocks, and of Node's buffer for short input. */
export async function hashesAndSignatures() {
  await ready;
  const signer = signerFor(await keyFromSeed(new Uint8Array(32).fill(7)));
  return [0, 1, 55, 56, 64, 4096, 4097, 100_000].map((length) => {
    const bytes = Uint8Array.from({ length }, (_, i) => i * 31);
    const hash = systemCrypto.hash(bytes.subarray(0, 3), bytes.subarray(3));
    return [...hash, ...signer.sign(bytes)];
  });
}

export async function findings(backend = openJs()) {
  const drawn = (...kinds) => kinds.flatMap((kind) => fc.sample(kind, { seed: 1, numRuns: 30 }));
  const batches = drawn(
    ...[some.legalBatch, some.tamperedBatch, some.trackBatch, some.junkBatch],
    ...[some.sceneBatch, some.cheatingSceneBatch, some.junkSceneBatch],
  );
  const { honestSegment, falseSegment, junkSegment, strayingSegment } = stepped;
  const segments = drawn(honestSegment, falseSegment, junkSegment, strayingSegment);
  const judged = await backend.judge(some.ALL_KERNELS, batches);
  const words = await backend.replay(packSegments(segments));
  const replayed = segments.map((_, i) => ({ firstBad: words[2 * i], checksum: words[2 * i + 1] }));
  return [...judged.flat(), ...replayed];
}

export async function verifications(files) {
  await ready;
  return files.map((file) => (file.chains ? verifyPodium(file) : verifyProof(file)));
}

/** From text, since a bundler may rewrite a function, and the hash covers its text. */
export async function kernelHash(judge) {
  const module = { name: 'low', version: 1, fields: ['pz'], judge: new Function(judge)() };
  return [...(await loadKernel(module)).hash];
}
