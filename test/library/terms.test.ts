import { expect, it } from 'vitest';
import { termsOf } from '../../embed/terms.js';
import { keyFromSeed, peerIdOf } from '../../net/crypto.js';
import { secretFor } from '../../sim/participants/participants.js';

const keys = await Promise.all([0, 1].map((seed) => keyFromSeed(secretFor(seed, 'key'))));
const players = keys.map(({ publicKey }) => ({
  id: peerIdOf(publicKey.raw),
  start: { position: [0, 0, 0] },
}));
const module = 'examples/kernels/speed-limit.js';
const rulesWith = async (more) =>
  (await termsOf({ rules: { duration: 2, maxAccel: 10, ...more }, players })).rules;

it('takes a key that is undefined for one that is left out', async () => {
  const kernels = [{ kernel: undefined, module, options: { speed: undefined } }];
  expect(await rulesWith({ kernels, seats: undefined })).toEqual(
    await rulesWith({ kernels: [{ module }] }),
  );
});

it.each([
  [{ updateRate: 50 }, /^rules: updateRate: .* or raise tickRate$/],
  [{ seats: 2 }, /^rules: seats: 2 seats need 3 peers/],
  [{ kernels: ['./absent.js'] }, /^rules: kernels.0.module: there is no file/],
  [{ kernels: [{ module, options: { speed() {} } }] }, /a function is no option/],
  [{ kernels: [{ kernel: 'reach', first_epoch: 1 }] }, /^rules: kernels: no kernel is in force/],
])('refuses %j by the names of its own rules', async (more, message) => {
  await expect(rulesWith(more)).rejects.toThrow(message);
});
