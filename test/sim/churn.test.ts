import { describe, expect, it } from 'vitest';
import { verifyPodium } from '../../dist/index.js';
import { changingMesh } from '../../net/overlay.js';
import { contactsOf } from '../../sim/participants/matchmaker.js';
import { matchOf, participantsOf } from '../../sim/participants/participants.js';
import { heapFor } from '../../sim/play/footprint.js';
import { randomFor } from '../../sim/scenario/random.js';
import { staysOf } from '../../sim/scenario/stays.js';
import { run, scenarioOf, totalOf } from '../support/matches.js';

const CHURN = { joins: '30/min', stay: '12 s', abrupt: '50%' };
const SMALL = { peers: 6, duration: 14, game: { tick_rate: 10 }, churn: CHURN };
const mean = (all, of) => all.reduce((sum, one) => sum + of(one), 0) / all.length;

describe('the key', () => {
  it('is read in SI units, and loads again as it is resolved', () => {
    const scenario = scenarioOf(SMALL);
    expect(scenario.churn).toEqual({ joins: 0.5, stay: 12, abrupt: 0.5 });
    expect(scenarioOf(scenario)).toEqual(scenario);
    expect(scenarioOf({ churn: 'off' })).toEqual(scenarioOf());
  });

  it.each([
    ['referees.tally', { referees: { tally: 'majority' } }],
    ['referees.near_seats', { referees: { near_seats: {} } }],
    ['humans', { humans: 1 }],
    ['tracks', { tracks: { files: ['scenarios/data'] } }],
    ['cheaters.0.cheat', { physics: { collisions: true }, cheaters: [{ cheat: 'phantom' }] }],
    ['churn.joins', { churn: { joins: 12, stay: '1 min' }, duration: 60 }],
    ['churn.joins', { network: { transport: 'libp2p' }, duration: 600 }],
  ])('is refused at %s', (key, keys) => {
    expect(() => scenarioOf({ ...SMALL, ...keys })).toThrow(new RegExp(`${key}: .*(churn|joins)`));
  });
});

describe('the schedule', () => {
  const long = { peers: 32, duration: '1 h', churn: { joins: '1/s', stay: 30, abrupt: '25%' } };
  const stays = staysOf(scenarioOf(long));

  it('has the mean rates that were asked for, and one peer that stays', () => {
    const leavers = stays.filter(({ leaveMs }) => leaveMs < Infinity);
    expect((stays.length - 32) / 3600).toBeCloseTo(1, 1);
    expect(mean(leavers, ({ startMs, leaveMs }) => leaveMs - startMs) / 30_000).toBeCloseTo(1, 1);
    expect(mean(leavers, ({ abrupt }) => Number(abrupt))).toBeCloseTo(0.25, 1);
    expect(stays[0].leaveMs).toBe(Infinity);
  });

  it('keeps its times when only the abrupt share changes', () => {
    const polite = staysOf(scenarioOf({ ...long, churn: { ...long.churn, abrupt: 0 } }));
    const times = ({ joinMs, leaveMs }) => [joinMs, leaveMs];
    expect(polite.map(times)).toEqual(stays.map(times));
  });

  it('is estimated to need memory for those online, and not for all who ever play', () => {
    const needs = (keys) => heapFor(scenarioOf({ duration: '10 min', ...keys }));
    const changing = needs({ peers: 32, churn: { joins: '20/min', stay: 96 } });
    expect(changing).toBeGreaterThan(needs({ peers: 32 }));
    expect(changing).toBeLessThan(needs({ peers: 232 }) / 4);
  });
});

it('casts newcomers as the founders in turn, and strikes only those who are there', async () => {
  const participants = await participantsOf(
    scenarioOf({
      ...SMALL,
      duration: 60,
      cheaters: [{ count: 2, cheat: 'drift', start: 3, stop: 5 }],
      corrupt_referees: [{ count: 3 }],
      network: { faults: [{ fault: 'stall', count: 3, start: 50 }] },
    }),
  );
  const { roster } = participants;
  const part = ({ cheating, lying }) => (cheating ? 'cheat' : lying ? 'lie' : 'honest');
  expect(part(roster[0])).toBe('honest');
  expect(roster.map(part)).toEqual(roster.map((_, i) => part(roster[i % 6])));
  const { cheating, stay } = roster.findLast((one) => one.cheating);
  expect(stay.startMs).toBeGreaterThan(30_000);
  expect(cheating).toMatchObject({ start: stay.startMs / 1000 + 3, stop: stay.startMs / 1000 + 5 });
  const struck = roster.filter(({ faults }) => faults.length > 0);
  expect(struck.map(({ stay }) => stay.joinMs < 50_000 && stay.leaveMs > 50_000)).toEqual(
    Array(3).fill(true),
  );

  // No player can yet tell that it has gone.
  const gone = roster.findIndex(({ stay }) => stay.abrupt);
  const contacts = (afterMs) =>
    contactsOf(roster, matchOf(participants), gone + 1, roster[gone].stay.leaveMs + afterMs);
  expect(contacts(14_000)).toContain(gone);
  expect(contacts(17_000)).not.toContain(gone);
});

it('keeps a mesh connected over whoever is in it, with at most four neighbours each', () => {
  const isIn = (node, atMs) => (node * 7 + atMs) % 5 < 2;
  const neighboursAt = changingMesh(60, randomFor(1, 'mesh'), isIn);
  for (const atMs of [0, 1, 2]) {
    const present = [...Array(60).keys()].filter((node) => isIn(node, atMs));
    const reached = new Set([present[0]]);
    for (const node of reached) for (const next of neighboursAt(node, atMs)) reached.add(next);
    expect(reached).toEqual(new Set(present));
    expect(Math.max(...present.map((node) => neighboursAt(node, atMs).length))).toBe(4);
  }
});

it('scores peers and baselines alike, and blames nobody for the time before or after a stay', async () => {
  const result = await run({
    ...SMALL,
    cheaters: [{ count: 2, cheat: 'drift', start: 0.5 }],
    baselines: ['central', 'trusted-referee', 'authoritative'],
  });
  const { peers, metrics, baselines, podiumFile, proofs } = result;
  expect(new Set(peers.map(({ left }) => left))).toEqual(new Set(['properly', 'abruptly', null]));
  for (const one of [result, ...Object.values(baselines)]) {
    expect(one.metrics).toMatchObject({
      joined: peers.length - 6,
      left: peers.filter(({ left }) => left).length,
      false_convictions: 0,
      false_suspicions: 0,
      honest_suspected_share: 0,
      verdict_agreement: 1,
      timely_share: 1,
      dropped_messages: 0,
    });
    expect(one.counts.timely_share).toEqual(result.counts.timely_share);
    expect(one.podium).toEqual(result.podium);
    expect(totalOf(one.traffic)).toBeCloseTo(one.metrics.bytes_per_peer_per_s);
  }
  // The first cheaters were convicted long before the last newcomer came.
  expect(Math.max(...peers.map(({ joined_at_s }) => joined_at_s))).toBeGreaterThan(8);
  expect([metrics.detection_rate, metrics.detection_p95_s < 2]).toEqual([1, true]);
  expect(proofs.some(({ peer }) => peer >= 6)).toBe(true);
  expect(verifyPodium(podiumFile).valid).toBe(true);
});
