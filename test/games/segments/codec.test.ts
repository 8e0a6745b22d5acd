// The two kinds of body, as bits: what goes in comes out, whatever it is, and junk does no harm.
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { BitReader, BitWriter } from '../../../games/race/bits.js';
import { checkpointOf } from '../../../games/race/checkpoint.js';
import { noPush, PUSH_FIELDS } from '../../../games/race/physics/body.js';
import { FIELDS } from '../../../games/race/physics/ship.js';
import { POSITION } from '../../../games/race/samples.js';
import { carried, decodeBody, encodeBody } from '../../../games/race/segment.js';
import { BELT, builtIn, fly, raceOf } from './rig.js';

const word = fc.oneof(fc.integer(), fc.integer({ min: -9, max: 9 }), fc.constant(-(2 ** 31)));
const recordOf = (keys) =>
  fc
    .array(word, { minLength: keys.length, maxLength: keys.length })
    .map((values) => Object.fromEntries(keys.map((key, i) => [key, values[i]])));
const anyShip = fc
  .tuple(recordOf(FIELDS), fc.oneof(fc.constant(noPush()), recordOf(PUSH_FIELDS)))
  .map(([ship, push]) => ({ ...ship, push }));

const anyLayout = fc.record({
  ticks: fc.integer({ min: 1, max: 25 }),
  lead: fc.integer({ min: 1, max: 6 }),
  pushed: fc.boolean(),
  checkpointTicks: fc.constantFrom(undefined, 2, 10),
  fields: fc.subarray(FIELDS.slice(3)).map((fields) => [...POSITION, ...fields]),
});

const anySegment = anyLayout.chain((layout) => {
  const length = layout.lead + layout.ticks;
  return fc.record({
    layout: fc.constant(layout),
    samples: fc.array(anyShip, { minLength: length, maxLength: length }),
    score: recordOf(['score', 'scoreTick']),
  });
});

const poseOf = (ship) => Object.fromEntries(PUSH_FIELDS.map((field) => [field, ship[field]]));

it('bits give back any list, and any small number', () => {
  const small = fc.integer({ min: -255, max: 255 });
  fc.assert(
    fc.property(fc.array(word), small, fc.nat(7), (values, one, odd) => {
      const writer = new BitWriter();
      writer.write(-1, odd);
      writer.list(values);
      writer.small(one);
      const reader = new BitReader(writer.finish());
      expect([reader.read(odd), reader.list(values.length), reader.small()]).toEqual([
        2 ** odd - 1,
        values,
        one,
      ]);
      expect(reader.complete).toBe(true);
    }),
  );
});

describe('a body', () => {
  it('gives back all that it carries, of any 32-bit samples', () => {
    fc.assert(
      fc.property(anySegment, ({ layout, samples, score }) => {
        const { lead, pushed, checkpointTicks, fields } = layout;
        const [flown, end] = [samples.slice(lead), samples.at(-1)];
        const kept = (ship, some, withPush) => ({
          ...carried(ship, some),
          ...(pushed && withPush && { push: ship.push }),
        });
        expect(decodeBody(layout, encodeBody(layout, samples, score), poseOf(end))).toEqual({
          leadIn: samples
            .slice(0, lead)
            .map((ship, i) => kept(ship, i === lead - 1 ? FIELDS : POSITION, i > 0)),
          scoreBefore: score,
          end: carried(end, FIELDS),
          ...(checkpointTicks
            ? {
                controls: flown.map(({ controls }) => controls),
                checkpoints: flown
                  .slice(0, -1)
                  .filter((_, i) => (i + 1) % checkpointTicks === 0)
                  .map(checkpointOf),
              }
            : { samples: flown.map((ship) => kept(ship, fields, true)) }),
        });
      }),
      { numRuns: 300 },
    );
  });

  it('is refused with a byte too few or too many', () => {
    fc.assert(
      fc.property(anySegment, ({ layout, samples, score }) => {
        const bytes = encodeBody(layout, samples, score);
        for (const other of [bytes.slice(0, -1), Uint8Array.of(...bytes, 0)])
          expect(decodeBody(layout, other, noPush())).toBeUndefined();
      }),
    );
  });

  it.each([0, 0x55, 0xff])('is refused if it is 200 kB of the byte %d', (byte) => {
    fc.assert(
      fc.property(anyLayout, (layout) => {
        expect(decodeBody(layout, new Uint8Array(200_000).fill(byte), noPush())).toBeUndefined();
      }),
    );
  });
});

it.each([
  ['stepped', {}, 150],
  ['stepped, in a belt', { surroundings: BELT }, 170],
  ['sampled for thrust', { kernels: [builtIn('thrust')] }, 400],
  ['sampled for thrust and reach', { kernels: [builtIn('thrust'), builtIn('reach')] }, 700],
])("a second of the pilot's flight, %s, is small", (_, options, most) => {
  const bodies = [1, 2, 3].flatMap((seed) => fly(raceOf({ ...options, seed })));
  expect(Math.max(...bodies.map(({ body }) => body.length))).toBeLessThanOrEqual(most);
});
