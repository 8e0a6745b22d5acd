import { describe, expect, it, vi } from 'vitest';
import { openBackend } from '../../backends/open.js';
import { Inbox } from '../../peer/inbox.js';
import { PeerStore } from '../../peer/store.js';
import { Envelope } from '../../protocol/envelope.js';
import { ProofTally } from '../../referee/proof-tally.js';
import { badSegment } from '../../referee/proof.js';
import { Referee } from '../../referee/referee.js';
import { fuzz } from './fuzz.js';
import { randomScenario } from './random-scenario.js';
import { soakOnce } from './soak.js';
import { judgeWith } from '../../backends/judge.js';
import { Driver } from '../../net/driver.js';
import { Duties } from '../../peer/duties.js';

const backend = await openBackend('simd', console.warn);
const seeds = (count) => Array.from({ length: count }, (_, i) => i + 1);

it('a slice of the soak breaks no promise', async () => {
  let convictions = 0;
  for (const seed of seeds(60)) {
    const trial = await soakOnce(seed, backend);
    expect(trial.breaches, `npm run soak -- --seed ${seed} --runs 1`).toEqual([]);
    convictions += trial.convictions;
  }
  expect(convictions).toBeGreaterThan(30);
});

it.each([
  [2099, 'lost a proof'],
  [4085, 'was cut off'],
])(
  'seed %d: a peer whose fast clock ended its match early, and that %s, still agrees',
  async (seed) => {
    // The case depends on the match being as it was when it was found.
    expect(JSON.stringify(randomScenario(seed))).not.toMatch(
      /first_epoch|"budget":\d|"collisions":true|"sectors":"on"/,
    );
    expect((await soakOnce(seed, backend)).breaches).toEqual([]);
  },
);

// Each seed's match shows its bug. After a change to the protocol or to randomScenario, another may be
// needed: try seeds until the test passes.
describe('the checker notices a planted bug:', () => {
  const breachesOf = async (seed, kernels = backend) =>
    (await soakOnce(seed, kernels)).breaches.join('\n');

  it('lateness taken for guilt', async () => {
    vi.spyOn(Referee.prototype, 'suspect').mockImplementation(function (peer) {
      const first = this.archive.get(peer, 0);
      if (first) this.convict(badSegment(first));
    });
    const breaches = await breachesOf(1);
    expect(breaches).toMatch(/did nothing that can be proved/);
    expect(breaches).toMatch(/no valid proof/);
  });

  it('a backend that always says "cheat"', async () => {
    const judge = async (kernels, batches) =>
      batches.map(({ lead }) => kernels.map(() => ({ firstBad: lead, checksum: 0 })));
    expect(await breachesOf(1, { judge })).toMatch(/did nothing that can be proved/);
  });

  it('a backend that always says "clean"', async () => {
    const judge = async (kernels, batches) =>
      batches.map(() => kernels.map(() => ({ firstBad: -1, checksum: 0 })));
    expect(await breachesOf(10, { judge })).toMatch(/another digest/);
  });

  it('a peer that stores nothing', async () => {
    vi.spyOn(PeerStore.prototype, 'signed').mockImplementation(() => {});
    expect(await breachesOf(3)).toMatch(/signed epoch \d+ twice/);
  });

  it('disputes that nobody looks into', async () => {
    vi.spyOn(ProofTally.prototype, 'review').mockImplementation(() => {});
    expect(await breachesOf(11)).toMatch(/yet never convicted/);
  });

  it('every epoch judged by the first kernels, in votes but not in proofs', async () => {
    const { check } = Driver.prototype;
    vi.spyOn(Driver.prototype, 'check').mockImplementation(function () {
      const { kernelSchedule } = this.queuedChecks[0].request.segments[0].movement.race;
      const stale = { judge: (_, batches) => backend.judge(kernelSchedule.at(0), batches) };
      this.setup.judge = judgeWith(stale);
      return check.call(this);
    });
    expect(await breachesOf(119)).toMatch(/no valid proof/);
  });

  it('a vote on what was shed', async () => {
    const { plan } = Duties.prototype;
    vi.spyOn(Duties.prototype, 'plan').mockImplementation(function (epoch) {
      plan.call(this, epoch);
      return this.referee.duties(epoch - this.referee.match.schedule.commitLag, []);
    });
    expect(await breachesOf(1)).toMatch(/which it had shed/);
  });

  it('no catching up', async () => {
    vi.spyOn(Inbox.prototype, 'fetchMissing').mockReturnValue(false);
    expect(await breachesOf(11)).toMatch(/ends with/);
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
    expect(Object.keys(all)).toEqual(['wire', 'collisions', 'sectors', 'proof', 'scenario']);
    expect(Object.values(all).flatMap(({ failure }) => failure ?? [])).toEqual([]);
    expect(Object.keys(wire.outcomes)).toEqual(
      expect.arrayContaining(['accepted', 'forged', 'malformed']),
    );
    expect(Object.keys(scenario.outcomes).sort()).toEqual(['loaded', 'refused']);
  });

  it('notices when signatures go unchecked', async () => {
    vi.spyOn(Envelope.prototype, 'authentic', 'get').mockReturnValue(true);
    const { wire, proof } = await reports(3000);
    expect(wire.failure).toMatch(/honest peer \d was convicted/);
    expect(proof.failure).toMatch(/a changed proof passed/);
  });
});
