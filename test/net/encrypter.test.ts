import '../../net/libp2p/with-resolvers.js';
import { noise } from '@chainsafe/libp2p-noise';
import { generateKeyPair } from '@libp2p/crypto/keys';
import { createLibp2p } from 'libp2p';
import { randomBytes } from 'node:crypto';
import { expect, it, onTestFinished } from 'vitest';
import { encrypter } from '../../net/libp2p/encrypter.js';
import { nodeOptions } from '../../net/libp2p/node-options.js';

async function nodeWith(connectionEncrypter) {
  const options = nodeOptions(await generateKeyPair('Ed25519'), () => true);
  const node = await createLibp2p({ ...options, connectionEncrypters: [connectionEncrypter] });
  onTestFinished(() => node.stop());
  return node;
}

it.each([
  ['dials', encrypter, noise()],
  ['answers', noise(), encrypter],
])("%s a node with libp2p's own Noise", async (_, dialling, answering) => {
  const [dialler, listener] = [await nodeWith(dialling), await nodeWith(answering)];
  await listener.handle('/echo', async (stream) => {
    for await (const chunk of stream) stream.send(chunk);
    await stream.close();
  });
  // More than one Noise message holds.
  const sent = randomBytes(100_000);
  const stream = await dialler.dialProtocol(listener.getMultiaddrs(), '/echo');
  stream.send(sent);
  await stream.close();
  const echoed = [];
  for await (const chunk of stream) echoed.push(chunk.subarray());
  expect(Buffer.concat(echoed).equals(sent)).toBe(true);
});
