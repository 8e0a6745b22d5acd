import { expect, it } from 'vitest';
import { participantsOf, matchOf } from '../../sim/participants/participants.js';
import { Freshness } from '../../sim/score/freshness.js';
import { run, scenarioOf } from '../support/matches.js';

it('counts a tick once, though a peer fetches its segment again after a crash', async () => {
  const freshness = new Freshness(matchOf(await participantsOf(scenarioOf())), [0, 1]);
  freshness.holdsTick(0, 1, 40, 1040);
  freshness.holdsTick(0, 1, 40, 9000);
  const delays = [...freshness.updateDelays.counts.keys()];
  expect([Math.min(...delays), Math.max(...delays)]).toEqual([40, 1015]);
});

const served = async (changes) => {
  const { baselines } = await run({
    peers: 4,
    duration: 3,
    baselines: ['central', 'authoritative'],
    ...changes,
  });
  return {
    central: baselines.central.metrics,
    authoritative: baselines.authoritative.metrics,
  };
};

it("does not charge a server's crash with what a dead client never flew", async () => {
  const network = { faults: [{ fault: 'crash', start: 1.5, duration: 100 }] };
  const [whole, blinked] = [
    await served({ network }),
    await served({ network, server: { crash: { start: 9, duration: 0.001 } } }),
  ];
  expect(blinked.central.update_delay_p95_s).toBe(whole.central.update_delay_p95_s);
  expect(blinked.authoritative.input_delay_mean_s).toBe(whole.authoritative.input_delay_mean_s);
});

it('times no tick by a clock that is wrong', async () => {
  const skewed = await served({
    network: { faults: [{ fault: 'clock-skew', offset: 0.4, start: 0, duration: 100 }] },
  });
  expect(skewed.authoritative.input_delay_mean_s).toBeCloseTo(
    (await served({})).authoritative.input_delay_mean_s,
    9,
  );
});
