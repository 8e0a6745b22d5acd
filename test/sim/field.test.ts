// Cheats from the field, each aimed at a gap that an anti-cheat might leave.
import { describe, expect, it } from 'vitest';
import { batchOf, CLEAN } from '../../games/race/kernels/kernel.js';
import { KERNELS } from '../../games/race/kernels/registry.js';
import { honestAuthor } from '../../peer/author.js';
import { Peer } from '../../peer/peer.js';
import { PilotedFlight } from '../../games/race/physics/flight.js';
import { packControls } from '../../games/race/physics/ship.js';
import { envelopeIn, intercept, later } from '../../sim/adversaries/intercept.js';
import { podiumSizeOf } from '../../sim/participants/participants.js';
import { verifyEvidence } from '../../embed/proof-file.js';
import { fly, limitsFor } from '../support/flying.js';
import { convicted, run, stage } from '../support/matches.js';
import { flying } from '../support/table.js';

/** Peer 0 flies with `edit(ship, tick, limits)` applied to its samples, behind `rewrite`. */
async function withRogue(scenario, edit, rewrite = (effect) => [effect]) {
  const result = await stage(
    { peers: 7, ...scenario },
    (machine, peer, { participants }, match) => {
      if (peer !== 0) return machine;
      const { identity } = participants.roster[0];
      const limits = match.game.limitsOf(0);
      const pilot = new PilotedFlight(match.game.course(0), limits);
      const advance = (from, tick) => {
        const ship = pilot.advance(from);
        return { ...ship, ...edit(ship, tick, limits) };
      };
      const rogue = new Peer({
        podium: podiumSizeOf(participants.scenario),
        match,
        identity,
        moverFor: flying(match, 0, { advance }),
        author: honestAuthor(match, identity),
      });
      return intercept(rogue, {
        rewrite: (effect, nowMs) => rewrite(effect, nowMs, envelopeIn({ match }, effect)),
      });
    },
  );
  const accusers = result.notes.filter(
    ({ what, node, peer }) => what === 'convicted' && node !== 0 && peer === 0,
  );
  expect(convicted(result).filter((peer) => peer !== 0)).toEqual([]);
  const charge =
    accusers.length === 6
      ? verifyEvidence(result.match.charter, accusers[0].proof).file
      : undefined;
  return { ...result, charge };
}

/** A stepped segment shows a cheat at its next checkpoint. */
const checkpointAfter = (tick) => 10 * Math.ceil(tick / 10);
const nudgeAt = (at) => (ship, tick) => (tick === at ? { px: ship.px + 1 } : {});

it.each([
  ['the first tick of the match', 1],
  ['the first tick of a segment', 81],
  ['the last tick of a segment', 120],
  ['the last tick of the match', 400],
])('one unit in the last place, only on %s', async (_, tick) => {
  expect((await withRogue({}, nudgeAt(tick))).charge).toMatchObject({
    offence: 'bad-segment',
    tick: checkpointAfter(tick),
  });
});

it('only in a last epoch that is cut short', async () => {
  expect((await withRogue({ duration: 9.05 }, nudgeAt(362))).charge).toMatchObject({ tick: 362 });
});

it('only on a tick that touches a wall', async () => {
  const falling = { physics: { bounds: [50, 50, 50] }, ships: { engine_thrust: '10 kN' } };
  const bounces = [];
  const { charge } = await withRogue(falling, (ship, tick, { wallZ }) =>
    ship.pz === -wallZ && bounces.push(tick) ? { vz: 2 * ship.vz } : {},
  );
  expect(charge).toMatchObject({
    tick: checkpointAfter(bounces[0]),
    detail: expect.stringMatching(/m from where the signed controls take it/),
  });
});

it.each([
  ['a position that wraps', ({ px }) => ({ px: (px + 2 ** 31) | 0 })],
  ['a velocity whose square wraps', ({ vx }) => ({ vx: (vx + 2 ** 30) | 0 })],
  [
    'the lowest integer everywhere',
    (ship) => Object.fromEntries(Object.keys(ship).map((field) => [field, -(2 ** 31)])),
  ],
  [
    'an orientation that is no unit quaternion',
    ({ qw, qx, qy, qz }) => ({ qw: 2 * qw, qx: 2 * qx, qy: 2 * qy, qz: 2 * qz }),
  ],
])('%s, with or without the controls on the wire', async (_, edit) => {
  for (const kernels of [['thrust', 'reach'], ['replay']]) {
    const { charge } = await withRogue({ duration: 3, referees: { kernels } }, (ship, tick) =>
      tick === 50 ? edit(ship) : {},
    );
    expect(charge).toMatchObject({ offence: 'bad-segment', tick: 50 });
  }
});

it('faking lag to bank time, then spending it as speed, even where nothing is sampled', async () => {
  const spend = (ship, tick) =>
    tick > 80 && tick <= 160 ? { px: ship.px + (ship.vx >> 8), py: ship.py + (ship.vy >> 8) } : {};
  const lag = (effect, nowMs, envelope) =>
    envelope && nowMs > 2500 && nowMs < 6000 ? [later(6000, () => [effect])] : [effect];
  const unsampled = { referees: { sample_rate: 0, podium: 0 } };
  expect((await withRogue(unsampled, spend)).charge).toBeUndefined();
  expect((await withRogue(unsampled, spend, lag)).charge).toMatchObject({ tick: 90 });
});

describe('leaving out a segment and coming back elsewhere', () => {
  const hiding = (podium) =>
    withRogue(
      { duration: 20, referees: { podium } },
      (ship, tick) => (tick === 125 ? { px: ship.px + 65536 * 50 } : {}),
      (effect, _, envelope) => (envelope?.author === 0 && envelope.epoch === 3 ? [] : [effect]),
    );

  it('is suspected for good, with its progress void, and is still judged', async () => {
    const { notes, peers } = await hiding(0);
    expect(peers[0].standing).toBe('suspected');
    const onRogue = notes.filter(({ node, mover }) => node !== 0 && mover === 0);
    const lastOf = (kind) =>
      Math.max(...onRogue.filter(({ what }) => what === kind).map(({ epoch }) => epoch));
    expect([lastOf('holds'), lastOf('voted')]).toEqual([2, 19]);
  });

  it('is convicted once it hands in its chain for the podium', async () => {
    expect((await hiding('all')).charge).toMatchObject({ offence: 'bad-segment', tick: 130 });
  });
});

it.each([1, 0])(
  'an honest segment for the referees and another for the rest, at sample rate %d',
  async (rate) => {
    const { metrics } = await run({
      referees: { sample_rate: rate },
      cheaters: [{ cheat: 'equivocate', every: 'once' }],
    });
    expect(metrics).toMatchObject({ cheaters: 1, detection_rate: 1, false_convictions: 0 });
  },
);

it('a minute of an excess too small for any one tick to show', async () => {
  const boosted = (factor, kernels) =>
    run({
      peers: 4,
      duration: 62,
      referees: { kernels },
      cheaters: [{ cheat: 'thrust-boost', factor }],
    });
  const { proofs } = await boosted(1.004, ['thrust']);
  expect(proofs).toMatchObject([{ detail: expect.stringMatching(/[14]00 ms apart/) }]);
  expect((await boosted(1.0001, ['thrust', 'reach'])).metrics).toMatchObject({
    cheaters: 1,
    detection_rate: 0,
  });
  expect((await boosted(1.0001, ['replay'])).metrics).toMatchObject({
    cheaters: 1,
    detection_rate: 1,
  });
});

it('thrust alone finds an excess of 0.18% at full throttle, and not 0.17%', () => {
  const limits = limitsFor({ bounds: [32000, 32000, 32000] });
  const found = (excess) => {
    const samples = fly({ ...limits, engine: Math.round(limits.engine * (1 + excess)) }, 2400, () =>
      packControls({ main: 32 }),
    );
    return KERNELS.thrust.judge(batchOf(limits, samples)).firstBad !== CLEAN;
  };
  expect([found(0.0017), found(0.0018)]).toEqual([false, true]);
});
