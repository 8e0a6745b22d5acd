// What a large match asks of the code around it, tried without playing one.
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import pc from 'picocolors';
import { afterAll, beforeAll, expect, it, vi } from 'vitest';
import { RateLimiter } from '../../peer/rate-limiter.js';
import { Charter } from '../../protocol/generated/wire.js';
import { LIMITS } from '../../protocol/limits.js';
import { SAMPLE_BYTES } from '../../games/race/samples.js';
import { RUN_OUTPUT, writeRun } from '../../report/run-files.js';
import { runReport } from '../../report/html/index.js';
import { drawSummary } from '../../report/summary.js';
import { participantsOf, matchOf } from '../../sim/participants/participants.js';
import { Output } from '../../io/output.js';
import { heapFor, matchesThatFit } from '../../sim/play/footprint.js';
import { NearbyFreshness } from '../../sim/score/nearby-freshness.js';
import { readProof } from '../../logs/proofs.js';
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

it('a proof file has room for the largest charter', () => {
  const [proof] = run.proofs;
  const charter = Charter.decode(Buffer.from(proof.charter, 'base64'));
  const member = {
    ...charter.members[0],
    track: { ticks: 1e6, start: new Uint8Array(SAMPLE_BYTES) },
    hull: { radius: 1e6, mass: 1e6 },
    region: 100,
  };
  const largest = Charter.encode({ ...charter, members: Array(LIMITS.peers).fill(member) });
  const path = join(folder, 'largest.json');
  const text = JSON.stringify({ ...proof, charter: Buffer.from(largest).toString('base64') });
  writeFileSync(path, text + ' '.repeat((4 / 3) * LIMITS.packetBytes));
  expect(readProof(path).reason).toMatch(/signed for this match/);
});

it('the heap allows for events, and for matches played at once', () => {
  const large = scenarioOf({ peers: 10_000, cheaters: [{ count: 500, cheat: 'drift' }] });
  expect(heapFor(large, true)).toBeGreaterThan(1.2 * heapFor(large));
  expect(matchesThatFit([scenario, large])).toBeLessThan(matchesThatFit([scenario]));
});

it('a gate keeps nothing of a peer that has answered', () => {
  const limiter = new RateLimiter(1000, () => undefined);
  limiter.asked(1, 2);
  limiter.asked(2, 0);
  expect([1, 1, 1, 2].map((peer) => limiter.excuses(peer))).toEqual([true, true, false, false]);
  expect(limiter.answersOwed.size).toBe(0);
});

it('delay is measured all over the roster, at ships that still fly', async () => {
  const match = matchOf(
    await participantsOf(scenarioOf({ peers: 128, duration: 1, network: { sectors: 'on' } })),
  );
  const everyone = [...match.members.keys()];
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
