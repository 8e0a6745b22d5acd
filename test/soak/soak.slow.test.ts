import { describe, expect, it, vi } from 'vitest';
import { openBackend } from '../../backends/open.js';
import { CatchUp } from '../../peer/catch-up.js';
import { Duties } from '../../peer/duties.js';
import { Inbox } from '../../peer/inbox.js';
import { Peer } from '../../peer/peer.js';
import { PodiumSync } from '../../peer/podium-sync.js';
import { PeerStore } from '../../peer/store.js';
import { Envelope } from '../../protocol/envelope.js';
import { Podium } from '../../referee/podium.js';
import { ProofTally } from '../../referee/proof-tally.js';
import { badSegment } from '../../referee/proof.js';
import { Referee } from '../../referee/referee.js';
import { Roster } from '../../referee/roster.js';
import { scenarioOf } from '../support/matches.js';
import { fuzz } from './fuzz.js';
import { isCalm } from './promises.js';
import { randomModuleScenario, randomScenario } from './random-scenario.js';
import { REPLAY_EVERY, soakOnce } from './soak.js';

const backend = await openBackend('simd', console.warn);
const seeds = (count) => Array.from({ length: count }, (_, i) => i + 1);
const slice = seeds(60).map((seed) => randomScenario(seed));

it('a slice of the soak breaks no promise', async () => {
  let convictions = 0;
  const struck = new Set();
  for (const scenario of slice) {
    const trial = await soakOnce(scenario, backend);
    expect(trial.breaches, `npm run soak -- --seed ${scenario.seed} --runs 1`).toEqual([]);
    convictions += trial.convictions;
    for (const what of trial.struck) struck.add(what);
  }
  expect(convictions).toBeGreaterThan(30);
  const thinking = [
    'hide',
    'head-start',
    'abstain',
    'rush',
    'no-relay',
    'phantom',
    'custom:erratic',
  ];
  expect([...struck]).toEqual(
    expect.arrayContaining([
      ...thinking,
      'relayed',
      'sectors',
      'calm',
      'shed-updates',
      'full-link',
      'check-time',
      'joining',
      'leaving',
      'vanishing',
    ]),
  );
});

it('a slice of it in a game from a module breaks none either', async () => {
  let convictions = 0;
  for (const seed of seeds(30)) {
    const trial = await soakOnce(randomModuleScenario(seed), backend);
    expect(trial.breaches, `npm run soak -- --module --seed ${seed} --runs 1`).toEqual([]);
    convictions += trial.convictions;
  }
  expect(convictions).toBeGreaterThan(15);
});

it.each([
  [1058, 'an envelope that gossip held up is not cited'],
  [2150, "a liar's last vote reaches only its friends"],
  [2421, 'a clock is set back after its last envelope'],
  [2468, 'neighbours miss one envelope after another'],
  [72, 'a slow replay fails the leader when a peer has stopped asking'],
])('seed %i, in which %s, breaks no promise', async (seed) => {
  const scenario = randomScenario(seed);
  scenario.network.bandwidth = { up: 'unlimited', down: 'unlimited' };
  expect((await soakOnce(scenario, backend)).breaches).toEqual([]);
});

it.each([
  [746, 'a mover and its keeper differ on who keeps it'],
  [812, 'a newcomer asks a leaver for a segment that it voted on'],
  [952, 'admissions come to a newcomer out of order'],
])('seed %i with churn, in which %s, breaks no promise', async (seed) => {
  expect((await soakOnce(randomScenario(seed, undefined, true), backend)).breaches).toEqual([]);
});

it('a peer whose fast clock ended its match early, and that loses a proof, still agrees', async () => {
  const scenario = scenarioOf({
    peers: 8,
    duration: 16,
    game: { tick_rate: 10 },
    network: {
      loss: 0.3,
      spread: 'relayed',
      faults: [
        { fault: 'clock-skew', count: 2, start: 0.5, duration: 10, offset: 60 },
        { fault: 'partition', count: 3, start: 11, duration: 4 },
      ],
    },
    cheaters: [{ cheat: 'teleport', start: 12.5 }],
  });
  const breachesOf = async (seed) => (await soakOnce({ ...scenario, seed }, backend)).breaches;
  for (const seed of seeds(4)) expect(await breachesOf(seed)).toEqual([]);
  vi.spyOn(Peer.prototype, 'stayAwake').mockImplementation(() => {});
  expect((await Promise.all(seeds(4).map(breachesOf))).join()).toMatch(/ends with/);
});

describe('the checker notices a planted bug:', () => {
  /** Plays until one match shows all of `breaches`. Without the bug, that match must be sound. */
  async function expectFound(breaches, { kernels = backend, among = slice } = {}) {
    for (const scenario of among) {
      const found = (await soakOnce(scenario, kernels)).breaches.join('\n');
      if (!breaches.every((breach) => breach.test(found))) continue;
      vi.restoreAllMocks();
      return expect((await soakOnce(scenario, backend)).breaches).toEqual([]);
    }
    expect.fail(`no match showed ${breaches.join(' and ')}`);
  }

  it('lateness taken for guilt', async () => {
    vi.spyOn(Referee.prototype, 'suspect').mockImplementation(function (peer) {
      const first = this.archive.get(peer, 0);
      if (first) this.convict(badSegment(first));
    });
    await expectFound([/did nothing that can be proved/, /no valid proof/]);
  });

  const alwaysSaying = (firstBad) => ({
    replay: (inputs) => backend.replay(inputs),
    judge: async (kernels, batches) =>
      batches.map((batch) => kernels.map(() => ({ firstBad: firstBad(batch), checksum: 0 }))),
  });

  it('a backend that always says "cheat"', async () => {
    const kernels = alwaysSaying(({ lead }) => lead);
    await expectFound([/did nothing that can be proved/], { kernels });
  });

  it('a backend that always says "clean"', async () => {
    const referees = { kernels: ['thrust'] };
    const among = [
      scenarioOf({ seed: REPLAY_EVERY, duration: 4, referees, cheaters: [{ cheat: 'teleport' }] }),
    ];
    await expectFound([/another digest/], { kernels: alwaysSaying(() => -1), among });
  });

  it('a peer that stores nothing', async () => {
    vi.spyOn(PeerStore.prototype, 'signed').mockImplementation(() => {});
    await expectFound([/signed epoch \d+ twice/]);
  });

  it('disputes that nobody looks into', async () => {
    vi.spyOn(ProofTally.prototype, 'review').mockImplementation(() => {});
    await expectFound([/yet never convicted/]);
  });

  it('every epoch judged by the first kernels, in votes but not in proofs', async () => {
    const changing = scenarioOf({
      duration: 4,
      referees: {
        kernels: [{ kernel: 'thrust' }, { kernel: 'reach', last_epoch: 1 }],
      },
      corrupt_referees: [{ lie: 'frame', start: 3 }],
    });
    let first;
    const judge = (kernels, batches) => backend.judge((first ??= kernels), batches);
    await expectFound([/no valid proof/], { kernels: { judge }, among: [changing] });
  });

  it('a vote on what was shed', async () => {
    const { abstain } = Duties.prototype;
    vi.spyOn(Duties.prototype, 'abstain').mockImplementation(function (duty, lacking) {
      abstain.call(this, duty, lacking);
      if (lacking === 'budget') this.open.push({ ...duty, deadline: duty.epoch + 2 });
    });
    await expectFound([/which it had shed/]);
  });

  it('no catching up', async () => {
    vi.spyOn(Inbox.prototype, 'fetchMissing').mockReturnValue(false);
    const cutOff = scenarioOf({
      network: { faults: [{ fault: 'partition', count: 4, start: 1, duration: 5 }] },
      cheaters: [{ cheat: 'teleport', every: 'once' }],
    });
    await expectFound([/ends with \[.*\] convicted/], { among: [cutOff] });
  });

  const changing = scenarioOf({
    peers: 6,
    duration: 14,
    game: { tick_rate: 10 },
    churn: { joins: '30/min', stay: 12 },
    cheaters: [{ cheat: 'teleport', start: 0.5 }],
  });

  it('a newcomer that never asks for earlier convictions', async () => {
    vi.spyOn(CatchUp.prototype, 'heard').mockReturnValue(false);
    await expectFound([/did not soon learn/, /never learnt of it/], { among: [changing] });
  });

  it('a leaver that is still held to owe envelopes', async () => {
    vi.spyOn(Roster.prototype, 'lastOwedBy').mockReturnValue(Infinity);
    await expectFound([/suspected punctual peer/, /which left properly/], { among: [changing] });
  });

  it('a place for a chain that nobody replayed', async () => {
    vi.spyOn(Podium.prototype, 'addPage').mockImplementation((contender, envelopes, packet) => {
      contender.pages.set(envelopes[0].epoch, { envelopes, packet });
      for (const { epoch } of envelopes) contender.pass(epoch);
    });
    const { round } = PodiumSync.prototype;
    vi.spyOn(PodiumSync.prototype, 'round').mockImplementation(function (dueEpoch) {
      this.notePlaces();
      return round.call(this, dueEpoch);
    });
    await expectFound([/which cheated in epoch/, /its chains do not bear out/]);
  });

  it('a withheld chain that is waited for for ever', async () => {
    vi.spyOn(Podium.prototype, 'leaders', 'get').mockImplementation(function () {
      return this.ranking.slice(0, this.size);
    });
    const hiding = scenarioOf({
      duration: 3,
      referees: { podium: 1 },
      cheaters: [{ cheat: 'hop', hide: true }],
    });
    await expectFound([/ends with the podium/], { among: [hiding] });
  });

  it('a seat that is blamed for a segment that its mover kept back', async () => {
    const { abstain } = Duties.prototype;
    vi.spyOn(Duties.prototype, 'abstain').mockImplementation(function (duty, lacking) {
      if (lacking !== 'segment') abstain.call(this, duty, lacking);
    });
    await expectFound([/suspected punctual peer \d+ as no-vote/], { among: slice.filter(isCalm) });
  });
});

describe('fuzzing', () => {
  async function reports(inputs) {
    const byTarget = {};
    for await (const report of fuzz(1, inputs)) byTarget[report.target] = report;
    return byTarget;
  }

  it('gets deep, and does no harm', async () => {
    const all = await reports(10_000);
    const { wire, scenario } = all;
    expect(Object.keys(all)).toEqual([
      'wire',
      'module',
      'snapshots',
      'collisions',
      'sectors',
      'proof',
      'proof-1',
      'podium',
      'scenario',
    ]);
    expect(Object.values(all).flatMap(({ failure }) => failure ?? [])).toEqual([]);
    expect(Object.keys(wire.outcomes)).toEqual(
      expect.arrayContaining(['accepted', 'placed', 'forged', 'malformed']),
    );
    expect(Object.keys(scenario.outcomes).sort()).toEqual(['loaded', 'refused']);
  });

  it('notices when signatures go unchecked', async () => {
    vi.spyOn(Envelope.prototype, 'authentic', 'get').mockReturnValue(true);
    const { wire, proof, podium } = await reports(3000);
    expect(wire.failure).toMatch(/honest peer \d was convicted/);
    for (const { failure } of [proof, podium]) expect(failure).toMatch(/a changed file passed/);
  });
});
