import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { PassThrough } from 'node:stream';
import { beforeAll, expect, test } from 'vitest';
import { deliver } from '../../cli/deliver.js';
import { Terminal } from '../../cli/terminal.js';
import { Output } from '../../io/output.js';
import { percent } from '../../report/figures.js';
import { runReport } from '../../report/html/index.js';
import { RUN_OUTPUT, writeRun } from '../../report/run-files.js';
import { runScenario } from '../../sim/play/run.js';
import { parseScenario } from '../../sim/scenario/load.js';
import { METRIC_NAMES, METRICS, RATE_NAMES } from '../../sim/score/metrics.js';
import { scrutineer } from '../support/cli.js';
import { scratch, scratchFile } from '../support/files.js';
import { scenarioOf } from '../support/matches.js';
import { expectToFit, HOSTILE, open, recordsOf, rowsOf, save, textsOf } from './browser.js';

const play = (scenario, options = {}) =>
  runScenario(scenarioOf(scenario), { events: true, ...options });
const changed = (changes) => runReport({ ...run, result: { ...run.result, ...changes } });

let run;
beforeAll(async () => {
  run = await play({
    name: 'mixed',
    duration: 6,
    cheaters: [{ count: 2, cheat: 'teleport', every: 1 }],
    corrupt_referees: [
      { count: 1, lie: 'frame' },
      { count: 2, lie: 'acquit' },
    ],
    baselines: ['central'],
    expect: ['cheaters == 2', 'detection_rate < 0.5'],
  });
});

test('the figures on the page are those of the result', async (context) => {
  const page = await open(context, runReport(run));
  const rows = await rowsOf(page, 'metrics');
  [run.result, run.result.baselines.central].forEach(({ metrics, counts }, side) => {
    const cell = (name) => rows[METRIC_NAMES.indexOf(name)][1 + side];
    for (const name of RATE_NAMES) {
      expect(cell(name)).toBe(
        metrics[name] === null
          ? 'nothing to count'
          : `${percent(metrics[name])} ${counts[name].map((n) => n.toLocaleString('en-US')).join(' of ')} ${METRICS[name].trial}s`,
      );
    }
    expect(cell('cheaters')).toBe('2');
    expect(parseFloat(cell('detection_p50_s'))).toBeCloseTo(metrics.detection_p50_s, 1);
    expect(parseFloat(cell('bytes_per_peer_per_s'))).toBeCloseTo(
      metrics.bytes_per_peer_per_s / 1000,
      -0.1,
    );
  });
  const { liars } = run.result.metrics;
  expect(await rowsOf(page, 'verdicts')).toEqual([
    ['Cheated', '2', '0', '0'],
    ['Lied, but did not cheat', `${liars}`, '0', '0'],
    ['Broke no rule', '0', '0', `${8 - liars}`],
  ]);
  expect(await page.locator('header .failure').allInnerTexts()).toEqual([
    'Expectation failed: detection_rate < 0.5 (it was 1)',
  ]);
  await expectToFit(page);
});

test('it says who won, and what became of each kind of liar', async (context) => {
  const { podium, peers, baselines, liars_by_kind: liars } = run.result;
  const page = await open(context, runReport(run));
  const cell = ({ peer, score }) => `#${peer} with ${score} ${peers[peer].lie ?? 'honest'}`;
  expect(await rowsOf(page, 'podium')).toEqual(
    [0, 1, 2].map((i) => [`${i + 1}`, cell(podium[i]), cell(baselines.central.podium[i])]),
  );
  expect((await rowsOf(page, 'liars'))[1]).toEqual(['frame', '1', '1', '1', '0', '0']);
  expect(JSON.parse(await save(page, 'liars.json'))).toMatchObject(liars);

  const cheater = peers.findIndex(({ cheat }) => cheat);
  const stolen = await open(context, changed({ podium: [{ peer: cheater, score: 9 }] }));
  expect(await stolen.locator('#podium .bad').allInnerTexts()).toEqual([`#${cheater} with 9`]);
});

test('the timeline and the votes are those of the events', async (context) => {
  const page = await open(context, runReport(run));
  const cheaters = JSON.parse(await save(page, 'timeline.json')).filter(
    ({ part }) => part === 'teleport',
  );
  expect(cheaters).toHaveLength(2);
  for (const row of cheaters) {
    const { cheated_at_s, convicted_at_s } = run.result.peers[row.peer];
    expect([row.first_offence_s, row.convicted_at_s]).toEqual([cheated_at_s, convicted_at_s]);
    const steps = [
      row.first_offence_s,
      row.cheat_audited_s,
      row.cheat_voted_against_s,
      row.first_conviction_s,
      row.convicted_at_s,
    ];
    expect(steps).toEqual(steps.toSorted((a, b) => a - b));
  }

  const cast = new Map();
  for (const { peer, mover, outcome } of run.events) {
    if (outcome === 'violation')
      cast.set(`${peer}/${mover}`, (cast.get(`${peer}/${mover}`) ?? 0) + 1);
  }
  const cells = await page.$$eval('#plot-votes-against .wide rect:has(title)', (all) =>
    all.map((cell) => [cell.textContent, cell.getAttribute('fill')]),
  );
  const drawn = cells.map(([tip, fill]) => {
    const [referee, mover, votes] = tip.match(/\d+/g).map(Number);
    expect(fill).toBe(run.result.peers[mover].role === 'cheater' ? '#0072b2' : '#d55e00');
    return [`${referee}/${mover}`, votes];
  });
  expect(new Set(cells.map(([, fill]) => fill)).size).toBe(2);
  expect(new Map(drawn)).toEqual(cast);
  const passes = JSON.parse(await save(page, 'votes.json')).filter(
    (row) => row.clean_votes_on_cheats > 0,
  );
  expect(new Set(passes.map((row) => `${row.referee_part}/${row.mover_part}`))).toEqual(
    new Set(['acquit/teleport']),
  );
});

test('the timeline shows the audits that passed a cheat', async (context) => {
  const unseen = await play({
    peers: 4,
    duration: 3,
    referees: { kernels: ['thrust'] },
    cheaters: [{ cheat: 'snap-turn' }],
  });
  const page = await open(context, runReport(unseen));
  expect(await textsOf(page, await save(page, 'timeline.svg'))).toContain('audit called');
});

test('tables, plots and the scenario are saved as files', async (context) => {
  const page = await open(context, runReport(run));
  const records = JSON.parse(await save(page, 'metrics.json'));
  const own = records.filter(({ architecture }) => architecture === 'peers');
  expect(Object.fromEntries(own.map(({ metric, value }) => [metric, value]))).toEqual(
    run.result.metrics,
  );
  expect(recordsOf(await save(page, 'metrics.csv'))).toEqual(records);
  expect(await save(page, 'metrics.md')).toContain(
    '| mixed | peers | 1 | detection_rate | 1 |  |  | 2 | 2 |\n',
  );
  expect(await textsOf(page, await save(page, 'timeline.svg'))).toEqual(
    expect.arrayContaining([
      'From cheat to audit to conviction',
      'cheated',
      'vote of “violation”',
      'convicted by all',
    ]),
  );
  expect(await textsOf(page, await save(page, 'costs.svg'))).toEqual(
    expect.arrayContaining(['Peers', 'Central server']),
  );
  expect(parseScenario(await save(page, 'scenario.yaml'), 'again.yaml').scenario).toEqual(
    run.result.scenario,
  );
});

test('users’ text stays text, and fits a phone', async (context) => {
  const name = `${HOSTILE}\u0007${'W'.repeat(200)}`;
  const html = changed({
    scenario: { ...run.result.scenario, name },
    warnings: [name],
    expectations: [true, false].map((met) => ({ expect: `${name}${met}`, actual: null, met })),
  });
  const page = await open(context, html, 375);
  expect(await page.locator('script, img').count()).toBe(0);
  for (const place of ['h1', '.warning', '.failure', '.met', 'head title'])
    expect(await page.textContent(place)).toContain(`${HOSTILE}\\u0007`);
  expect((await textsOf(page, await save(page, 'rates.svg'))).join()).toContain(
    '</text></pre><script>',
  );
  expect(recordsOf(await save(page, 'verdicts.csv'))[0].scenario).toBe(name);
  expect(await save(page, 'verdicts.md')).toContain('\\<script\\>alert(1)\\</script\\>');
  await expectToFit(page);
});

test('`run --out` writes the report, and a name is no formula in its CSV', async (context) => {
  const out = join(scratch, 'formula');
  const file = scratchFile(
    'formula.yaml',
    JSON.stringify(scenarioOf({ name: '=1+1', peers: 4, duration: 2 })),
  );
  expect((await scrutineer(['run', file, '--out', out])).code).toBe(0);
  const page = await open(context, readFileSync(join(out, 'report.html'), 'utf8'));
  expect(await page.textContent('h1')).toBe('=1+1');
  expect(recordsOf(await save(page, 'peers.csv')).map(({ scenario }) => scenario)).toEqual(
    Array(4).fill("'=1+1"),
  );
  // With no cheater, the rate is neither 0% nor 100%.
  expect(await page.locator('.tiles dd').allInnerTexts()).toEqual([
    'nothing to count',
    'nothing to count',
    '0',
    'nothing to count',
  ]);
  expect(await page.textContent('#timeline')).toContain('No peer broke a rule');
  expect(await page.textContent('#votes')).toContain('No referee voted');
});

test('an interrupted run, and a pooled one, say so at the top', async (context) => {
  const cut = await play({ peers: 4, baselines: ['central'] }, { signal: AbortSignal.abort() });
  const page = await open(context, runReport(cut));
  expect(await page.textContent('header .failure')).toMatch(
    /^Interrupted\..*Not played: Central server/,
  );

  const pooled = await open(context, changed({ runs: 5 }));
  expect(await pooled.textContent('header .note')).toMatch(
    /Pooled over 5 seeds.*first alone, seed 1/,
  );
  expect(await pooled.textContent('#plot-timeline .wide')).toContain('seed 1.');
  expect(await pooled.textContent('#plot-rates .wide')).toContain('seeds 1 to 5.');
  expect(await pooled.textContent('#command')).toBe('scrutineer run scenario.yaml --runs 5');
});

test('256 peers for an hour are capped and grouped, with wrong verdicts in view', async (context) => {
  const [cheater, honest] = ['cheater', 'honest'].map((role) =>
    run.result.peers.find((peer) => peer.role === role),
  );
  const peers = Array.from({ length: 256 }, (_, i) => (i < 128 ? cheater : honest));
  peers[127] = { ...cheater, standing: 'clear', convicted_at_s: null, convicted_by: 0 };
  peers[255] = { ...honest, standing: 'convicted', convicted_at_s: 9, falsely_convicted: true };
  const events = Array.from({ length: 3600 * 64 }, (_, i) => {
    const epoch = i >> 6;
    return {
      t_s: epoch,
      event: 'vote',
      peer: 128 + (i % 127),
      mover: i % 128,
      epoch,
      outcome: 'violation',
    };
  });
  const html = runReport({ result: { ...run.result, peers, baselines: {} }, events });
  expect(html.length).toBeLessThan(8e6);
  const page = await open(context, html, 375);
  const [first, second] = await rowsOf(page, 'peers');
  expect([first[2], second[2]]).toEqual([
    'Wrongly convicted at 9.00 s',
    expect.stringMatching(/^Not caught/),
  ]);
  expect(await page.textContent('#table-peers figcaption')).toContain('The first 100 of 130 rows');
  expect(await page.textContent('#plot-timeline .wide')).toContain('32 of 129 peers');
  expect(await page.textContent('#plot-timeline-convicted .wide')).toContain(
    'Convicted peers only',
  );
  expect(await page.textContent('#plot-votes-against .wide rect title')).toBe(
    'honest ×127 on teleport ×128: 230,400 votes',
  );
  await expectToFit(page);
});

test('the same run gives the same page', () => {
  expect(runReport(structuredClone(run))).toBe(runReport(run));
});

test('a report that cannot be drawn loses no result, and leaves an earlier run whole', async () => {
  const out = join(scratch, 'broken');
  const terminal = new Terminal(new PassThrough(), new PassThrough());
  const save = (changes) =>
    deliver(terminal, {
      text: '',
      output: new Output(out, RUN_OUTPUT),
      what: '',
      complete: true,
      write: (to) => writeRun(to, { ...run, ...changes }),
    });
  const digestIn = (...path) => JSON.parse(readFileSync(join(...path, 'result.json'))).digest;
  await save({ result: { ...run.result, digest: 'earlier' } });
  await expect(save({ events: [{ t_s: 1, event: 'cheat', peer: 999 }] })).rejects.toThrow();
  expect([digestIn(out), digestIn(out, 'partial-1')]).toEqual(['earlier', run.result.digest]);
  expect(existsSync(join(out, 'report.html'))).toBe(true);
  expect(existsSync(join(out, 'partial-1', 'report.html'))).toBe(false);
});
