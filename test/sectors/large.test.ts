// What a large match asks of the code around it, tried without playing one.
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import pc from 'picocolors';
import { afterAll, beforeAll, expect, it, vi } from 'vitest';
import { RateLimiter } from '../../peer/rate-limiter.js';
import { LIMITS } from '../../protocol/limits.js';
import { Schedule } from '../../protocol/schedule.js';
import { RUN_OUTPUT, writeRun } from '../../report/run-files.js';
import { runReport } from '../../report/html/index.js';
import { drawSummary } from '../../report/summary.js';
import { participantsOf, matchOf } from '../../sim/participants/participants.js';
import { Output } from '../../io/output.js';
import { heapFor, matchesThatFit } from '../../sim/play/footprint.js';
import { NearbyFreshness } from '../../sim/score/nearby-freshness.js';
import { runScenario } from '../../sim/play/run.js';
import { scenarioOf } from '../support/matches.js';

const folder = mkdtempSync(join(tmpdir(), 'scrutineer-'));
afterAll(() => rmSync(folder, { recursive: true }));

const scenario = scenarioOf({
  peers: 8,
  duration: 2,
  cheaters: [{ cheat: 'teleport', start: 0.5 }],
  network: { sectors: 'on' },
});
let run;
beforeAll(async () => (run = await runScenario(scenario, { events: true })));

it('the summary and the report say that sectors were on', () => {
  for (const text of [drawSummary(run.result, pc.createColors(false)), runReport(run)])
    expect(text).toContain('Sectors of 250 m, with up to 8 witnesses in each, and 7 keepers');
});

it('a report takes no room for each pair of peers', () => {
  const honest = run.result.peers.find(({ role }) => role === 'honest');
  const peers = Array.from({ length: LIMITS.peers }, (_, i) => run.result.peers[i] ?? honest);
  expect(runReport({ ...run, result: { ...run.result, peers } })).toContain('Who voted against');
});

it('events that are written piece by piece are all there, in order', async () => {
  const events = Array.from({ length: 10_000 }, (_, t_s) => ({ t_s, event: 'shed' }));
  const output = new Output(folder, RUN_OUTPUT);
  await writeRun(output, { ...run, events });
  output.keep(true);
  const lines = readFileSync(join(folder, 'events.jsonl'), 'utf8').trimEnd().split('\n');
  expect(lines.map((line) => JSON.parse(line))).toEqual(events);
});

it('the heap allows for events, and for matches played at once', () => {
  const large = scenarioOf({ peers: 10_000, cheaters: [{ count: 500, cheat: 'drift' }] });
  expect(heapFor(large, true)).toBeGreaterThan(1.2 * heapFor(large));
  expect(matchesThatFit([scenario, large])).toBeLessThan(matchesThatFit([scenario]));
});

it('a rate limiter forgets whom it asked long ago', () => {
  const schedule = new Schedule({ tickRate: 1, epochTicks: 1, ticks: 1000 });
  const limiter = new RateLimiter(schedule, () => undefined);
  limiter.asked(1);
  const askedAt = (epoch) => limiter.admits(2, 1000 * epoch) && limiter.hasAsked(1);
  expect([LIMITS.retention, LIMITS.retention + 1].map(askedAt)).toEqual([true, false]);
});

it('delay is measured all over the roster, at ships that still fly', async () => {
  const match = matchOf(
    await participantsOf(scenarioOf({ peers: 128, duration: 1, network: { sectors: 'on' } })),
  );
  const { everyone } = match;
  const timely = () => {
    const freshness = new NearbyFreshness(match, everyone, new Set([0]));
    for (const holder of everyone.slice(64))
      freshness.holdsTick(holder, 0, match.lastTickOf(0), 1000);
    return freshness.timely.part / freshness.timely.whole;
  };
  expect(Math.abs(timely() - 0.5)).toBeLessThan(0.2);
  vi.spyOn(match.game, 'lastTick').mockImplementation((peer) =>
    peer > 0 && peer < 64 ? 0 : match.rules.ticks,
  );
  expect(timely()).toBe(1);
});
