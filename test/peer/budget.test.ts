import { describe, expect, it } from 'vitest';
import { Budget } from '../../peer/budget.js';
import { drawSummary } from '../../report/summary.js';
import { colorsFor } from '../../report/terminal.js';
import { intercept } from '../../sim/adversaries/intercept.js';
import { secretFor } from '../../sim/participants/participants.js';
import { run, scenarioOf, stage } from '../support/matches.js';
import { table } from '../support/table.js';

const slot = ({ node, mover, epoch }) => `${node}/${mover}/${epoch}`;

/** Plays, and also lists what each peer really ran the kernels on for its votes. */
async function watched(scenario) {
  const worked = [];
  const played = await stage(scenario, (machine, node) =>
    intercept(machine, {
      onEvent(event) {
        if (event.type !== 'checked' || event.request.purpose !== 'vote') return;
        for (const { envelope } of event.request.segments)
          worked.push({ node, mover: envelope.author, epoch: envelope.epoch });
      },
      rewrite: (effect) => [effect],
    }),
  );
  const noted = (kind) => played.notes.filter(({ what }) => what === kind);
  const shed = noted('abstained').filter(({ lacking }) => lacking === 'budget');
  return { ...played, worked, shed, noted };
}

describe.each([1, 0.95])('at a sample rate of %d, a referee over its budget', (sample_rate) => {
  const playing = watched({ duration: 10.5, referees: { sample_rate, budget: 100, podium: 0 } });

  it('judges as many whole segments as fit, and no more', async () => {
    const { worked, metrics } = await playing;
    const counts = new Map();
    for (const { node, epoch } of worked)
      counts.set(`${node}/${epoch}`, (counts.get(`${node}/${epoch}`) ?? 0) + 1);
    expect(new Set(counts.values())).toEqual(new Set([2]));
    expect(metrics.busiest_node_samples_per_s).toBe(80);
  });

  it('votes on what it worked out, and on nothing that it shed', async () => {
    const { worked, shed, noted } = await playing;
    const voted = noted('voted').map(slot);
    expect(voted.toSorted()).toEqual(worked.map(slot).sort());
    expect(shed.length).toBeGreaterThan(100);
    expect(shed.map(slot).filter((one) => voted.includes(one))).toEqual([]);
  });

  it('votes on every audit that it calls', async () => {
    const { noted } = await playing;
    expect(noted('called').length).toBeGreaterThan(100);
    expect(noted('voted').map(slot)).toEqual(expect.arrayContaining(noted('called').map(slot)));
  });

  it('is suspected by nobody', async () => {
    expect((await playing).noted('suspected')).toEqual([]);
  });

  it('shows in the figures', async () => {
    const { worked, shed, metrics } = await playing;
    const audited = new Set(worked.map(({ mover, epoch }) => `${mover}/${epoch}`));
    expect(metrics.shed_share).toBe(shed.length / (shed.length + worked.length));
    expect(metrics.audited_share).toBe(audited.size / 110);
    expect(metrics.vote_agreement).toBe(1);
  });
});

describe('what is shed', () => {
  const movers = [0, 1, 2, 3, 4];
  const choices = async (secret) => {
    const { match } = await table({ peers: 6, duration: 1000 });
    const budgetIn = (epoch) => new Budget(match, secretFor(secret, 'secret'), epoch, 40);
    return Array.from({ length: 1000 }, (_, epoch) => [...budgetIn(epoch).afford(movers)][0]);
  };

  it("falls evenly, by a lot that only the referee's secret decides", async () => {
    const [mine, theirs] = [await choices(1), await choices(2)];
    const fifths = [
      ...movers.map((mover) => mine.filter((kept) => kept === mover)),
      mine.filter((kept, epoch) => kept === theirs[epoch]),
      mine.filter((kept, epoch) => kept === mine[epoch - 1]),
    ];
    for (const { length } of fifths) expect(Math.abs(length - 200)).toBeLessThan(45);
    expect(await choices(1)).toEqual(mine);
  });
});

const cheaters = [{ count: 2, cheat: 'drift', start: 0 }];

const votesIn = ({ events }) =>
  events.flatMap((one) => (one.event === 'vote' ? JSON.stringify({ ...one, t_s: 0 }) : [])).sort();

it('a budget that is never reached changes no vote', async () => {
  const referees = { sample_rate: 0.5, penalty: 'none', podium: 0 };
  const free = await run({ cheaters, referees });
  const ample = await run({ cheaters, referees: { ...referees, budget: 1000 } });
  expect(votesIn(ample)).toEqual(votesIn(free));
  expect(ample.metrics).toMatchObject({ shed_share: 0 });
  expect(ample.metrics.predicted_batch_detection_rate).toBeCloseTo(0.5);
  expect(drawSummary(ample, colorsFor({}))).not.toMatch(/shed/);
});

it('shedding lowers the catch, voids the prediction, and spares disputes and the server', async () => {
  const result = await run({
    duration: 30,
    cheaters,
    corrupt_referees: [{ count: 2, lie: 'frame' }],
    referees: { penalty: 'none', budget: 40, podium: 0 },
    baselines: ['central'],
  });
  const { metrics, events, baselines, peers } = result;
  const alarms = events.filter(
    ({ event, mover }) => event === 'vote' && peers[mover].role === 'cheater',
  );
  const caught = new Set(alarms.map(({ mover, epoch }) => `${mover}/${epoch}`));
  expect(metrics).toMatchObject({
    detection_rate: 1,
    liar_detection_rate: 1,
    false_convictions: 0,
    verdict_agreement: 1,
    batch_detection_rate: caught.size / 60,
    predicted_batch_detection_rate: null,
  });
  expect(metrics.batch_detection_rate).toBeLessThan(0.85);
  expect(metrics.busiest_node_samples_per_s).toBeGreaterThan(40);
  expect(baselines.central.metrics).toMatchObject({ shed_share: 0, audited_share: 1 });
  expect(events.some(({ event }) => event === 'shed')).toBe(true);
  expect(drawSummary(result, colorsFor({}))).toMatch(/Votes shed for want of budget\W+8\d/);
});

it('with no budget at all nothing is audited, yet a late segment is still checked', async () => {
  const referees = { budget: 0, podium: 0 };
  const idle = await run({ cheaters, referees });
  expect(idle.metrics).toMatchObject({ shed_share: 1, audited_share: 0, detection_rate: 0 });
  const late = await run({ cheaters, referees, network: { latency: 1.5 } });
  expect(late.metrics).toMatchObject({ audited_share: 0, detection_rate: 1 });
});

it('reads a budget, and refuses what is none', () => {
  const read = (budget) => scenarioOf({ referees: { budget } }).referees.budget;
  expect([undefined, 'unlimited', '200 /s'].map(read)).toEqual(['unlimited', 'unlimited', 200]);
  expect(() => read('lots')).toThrow(/give samples a second, or unlimited/);
  expect(() => read(-1)).toThrow(/out of range/);
});
