import fc from 'fast-check';
import { expect, it } from 'vitest';
import { packInputs, unpackInputs } from '../../../games/module/encoding.js';
import { Body } from '../../../games/module/generated/module.js';
import { hashOfUpdates } from '../../../protocol/envelope.js';
import { Header } from '../../../protocol/generated/wire.js';
import { matchOf, participantsOf } from '../../../sim/participants/participants.js';
import { scenarioOf } from '../../support/matches.js';
import { firstEpochOf, KART, PADDED } from './rig.js';

it('unpacks any inputs as they were packed', () => {
  const run = fc.tuple(fc.uint8Array({ maxLength: 64 }), fc.integer({ min: 1, max: 600 }));
  fc.assert(
    fc.property(fc.array(run, { maxLength: 5 }), (runs) => {
      const inputs = runs.flatMap(([input, ticks]) => Array(ticks).fill(input));
      const joined = (all) => all.map((input) => input.join()).join(';');
      expect(joined(unpackInputs(packInputs(inputs), inputs.length))).toBe(joined(inputs));
    }),
    { seed: 1, numRuns: 40 },
  );
});

it.each([[[1]], [[0, 0]], [[1, 2, 7]], [[11, 0]], [[1, 65, ...Array(65).fill(0)]]])(
  'refuses %j as ten inputs or fewer',
  (bytes) => expect(unpackInputs(Uint8Array.from(bytes), 10)).toBeUndefined(),
);

const match = matchOf(await participantsOf(scenarioOf({ game: { module: KART } })));
const { body, claim } = firstEpochOf(match);
const decode = (bytes, changes = {}) =>
  match.game.decode(Header.decode(Header.encode({ ...claim, ...changes })), bytes, []);
const isLegal = (movement) => !!movement?.continues() && movement.judge().firstBadTick === 0;

it('finds no change to a segment legal, but to an input that the game takes for the same', () => {
  expect(isLegal(decode(body))).toBe(true);
  for (let at = 0; at < body.length; at++)
    for (const bit of [1, 16, 128])
      expect(isLegal(decode(body.with(at, body[at] ^ bit))), `byte ${at}`).toBe(false);
  expect(decode(Uint8Array.of(...body, 56, 1))).toBeUndefined();
  const split = { ...Body.decode(body), inputs: Uint8Array.of(20, 1, 1, 20, 1, 1) };
  expect(decode(Body.encode(split))).toBeUndefined();
});

it.each([
  { score: 1 },
  { scoreTick: 3 },
  { pose: new Uint8Array(12) },
  { pose: new Uint8Array(3) },
])('finds a header that claims %j false', (changes) =>
  expect(isLegal(decode(body, changes))).toBe(false),
);

it('names the first checkpoint that differs', () => {
  const fields = Body.decode(body);
  const checkpoints = fields.checkpoints.with(2, fields.checkpoints[2] ^ 1);
  expect(decode(Body.encode({ ...fields, checkpoints })).judge().firstBadTick).toBe(20);
});

it('signs updates so that their bytes cannot be cut into others', () => {
  const hash = (...states) =>
    hashOfUpdates(
      match,
      states.map((one) => Uint8Array.from(one)),
    );
  expect(hash([1, 2], [3])).not.toEqual(hash([1], [2, 3]));
});

it('takes no snapshot that a proof could not hold', async () => {
  const padded = matchOf(await participantsOf(scenarioOf({ game: { module: PADDED } })));
  const first = firstEpochOf(padded);
  const takes = (length) => {
    const snapshot = new Uint8Array(length);
    const start = padded.game.engine.states.inSegment(snapshot);
    const header = Header.decode(Header.encode({ ...first.claim, epoch: 1 }));
    const bytes = Body.encode({ ...Body.decode(first.body), start });
    return !!padded.game.decode(header, bytes, []).withSnapshot(snapshot);
  };
  expect([takes(220 * 1024), takes(220 * 1024 + 1)]).toEqual([true, false]);
});
