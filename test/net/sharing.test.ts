// What the peers of one thread, and the threads of one match, work out only once.
import { expect, it, vi } from 'vitest';
import { keyFromSeed, signerFor, systemCrypto } from '../../net/crypto.js';
import { sharingSignatures, signatureMemory } from '../../net/shared-signatures.js';
import { NO_BYTES } from '../../protocol/crypto.js';
import { Envelope, sealEnvelope } from '../../protocol/envelope.js';
import { Refereeing } from '../../protocol/generated/wire.js';
import { matchOf, participantsOf, secretFor } from '../../sim/participants/participants.js';
import { scenarioOf } from '../support/matches.js';

const flipped = (bytes, at = bytes.length - 1) =>
  bytes.map((byte, i) => (i === at ? byte ^ 1 : byte));

it('a good signature is checked by one thread, and vouches for no other key, message or signature', async () => {
  const { publicKey, sign } = signerFor(await keyFromSeed(secretFor(1, 'key')));
  const verify = vi.fn(systemCrypto.verify);
  const memory = signatureMemory(1);
  const [one, other] = [0, 1].map(() => sharingSignatures({ ...systemCrypto, verify }, memory));
  const message = Uint8Array.of(1, 2, 3);
  const signature = sign(message);
  expect([one, other].map((crypto) => crypto.verify(publicKey, message, signature))).toEqual([
    true,
    true,
  ]);
  expect(verify).toHaveBeenCalledTimes(1);
  for (const forged of [
    [flipped(publicKey), message, signature],
    [publicKey, flipped(message), signature],
    [publicKey, message, flipped(signature)],
    [publicKey, message.subarray(1), Uint8Array.of(...signature, 1)],
  ])
    expect([one, other].map((crypto) => crypto.verify(...forged))).toEqual([false, false]);
});

it('a header that is known good vouches for no altered copy, and lends no section to one that lacks it', async () => {
  const participants = await participantsOf(scenarioOf({ peers: 3 }));
  const match = matchOf(participants);
  const refereeing = Refereeing.encode({ calls: [2] });
  const fields = { author: 0, epoch: 1 };
  const { header } = sealEnvelope(match, participants.roster[0].identity.signer, fields, {
    segment: NO_BYTES,
    refereeing,
  });
  const whole = Envelope.read(match, { header, refereeing });
  expect([whole.authentic, whole.refereeing.calls]).toEqual([true, [2]]);

  const bare = Envelope.read(match, { header });
  expect([bare.authentic, bare.header === whole.header, bare.refereeing]).toEqual([
    true,
    true,
    undefined,
  ]);
  const swapped = Envelope.read(match, { header, refereeing: Refereeing.encode({ calls: [1] }) });
  expect([swapped.authentic, swapped.refereeing]).toEqual([false, undefined]);
  for (const part of ['payload', 'signature']) {
    const altered = Envelope.read(match, { header: { ...header, [part]: flipped(header[part]) } });
    expect(altered.authentic).toBe(false);
  }
  expect(Envelope.read(match, { header }).authentic).toBe(true);
});
