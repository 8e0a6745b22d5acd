import { appendFileSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import Papa from 'papaparse';
import { beforeAll, describe, expect, it } from 'vitest';
import { runScenario } from '../../sim/play/run.js';
import { scrutineer } from '../support/cli.js';
import { scratch, scratchFile } from '../support/files.js';
import { bundled } from '../support/matches.js';

const file = scratchFile(
  'small.yaml',
  `name: =1+1
peers: 8
duration: 4 s
network: { latency: 20 ms, jitter: 20 ms }
referees: { seats: 2, penalty: none }
cheaters: [{ count: 2, cheat: drift }]
corrupt_referees: [{ count: 2, lie: acquit }]
baselines: [central]`,
);
const grid = [
  '--vary',
  'referees.sample_rate=25%,100%',
  '--vary',
  'referees.tally=proof,majority',
  '--runs',
  '3',
];
// Starting a worker takes longer than these runs do.
const sweep = (out, more = [], workers = '1') =>
  scrutineer(['sweep', file, ...grid, '--workers', workers, '--out', join(scratch, out), ...more]);
const read = (...path) => readFileSync(join(scratch, ...path), 'utf8');
const rowsOf = (...path) => Papa.parse(read(...path), { header: true, skipEmptyLines: true }).data;
const tables = (out) => ['sweep.csv', 'runs.csv', 'sweep.json'].map((name) => read(out, name));

beforeAll(async () => expect(await sweep('one')).toMatchObject({ code: 0 }));

describe('sweep', () => {
  it('gives the same files on any number of workers', async () => {
    await sweep('three', [], '3');
    expect(tables('three')).toEqual(tables('one'));
  });

  it('writes a report, and its plots', () => {
    expect(read('one', 'report.html')).toContain('=1+1');
    expect(read('one', 'plots', 'batch_detection_rate-heat.svg')).toContain('majority');
  });

  it('has a row for each run, which is that run alone', async () => {
    const rows = rowsOf('one', 'runs.csv');
    expect(rows).toHaveLength(12);
    const { result } = await runScenario(
      bundled(file, { seed: 2, 'referees.sample_rate': 0.25, 'network.transport': 'virtual' }),
    );
    expect(rows[1]).toMatchObject({
      seed: '2',
      digest: result.digest,
      audited_share: String(result.metrics.audited_share),
      'central.detection_p50_s': String(result.baselines.central.metrics.detection_p50_s),
    });
  });

  it('has a row for each point, with sums, and theory only where it applies', () => {
    const [points, runs] = [rowsOf('one', 'sweep.csv'), rowsOf('one', 'runs.csv').slice(0, 3)];
    const total = (of) => runs.reduce((sum, run) => sum + of(run), 0);
    const caught = Math.round(total((run) => run.batch_detection_rate * run.cheating_batches));
    const batches = total((run) => Number(run.cheating_batches));
    expect(points[0]).toMatchObject({
      scenario: "'=1+1",
      'referees.sample_rate': '25%',
      'referees.tally': 'proof',
      runs: '3',
      cheaters: '6',
      batch_detection_rate: String(caught / batches),
      batch_detection_rate_count: String(caught),
      batch_detection_rate_of: String(batches),
    });
    expect(Number(points[0].batch_detection_rate_low)).toBeLessThan(caught / batches);
    expect(points.map((point) => point.predicted_batch_detection_rate !== '')).toEqual([
      true,
      false,
      true,
      false,
    ]);
  });

  it('resumes, and plays again only what is missing or damaged', async () => {
    const journal = join(scratch, 'cut', 'journal.jsonl');
    const lines = read('one', 'journal.jsonl').split('\n');
    await sweep('cut', ['--runs', '1', '--seed', '50']);
    appendFileSync(
      journal,
      [
        ...lines.slice(0, 7),
        lines[7].replace('"cheaters":2', '"cheaters":3'),
        lines[8].slice(0, 99),
      ].join('\n'),
    );
    expect((await sweep('cut')).stderr).toMatch(/^7 of 12 runs, kept from before/);
    expect(tables('cut')).toEqual(tables('one'));
    expect((await sweep('cut')).stderr).not.toContain('of 12 runs');
  });

  it('plays again when a file that the scenario names has changed', async () => {
    const args = ['sweep', file, '--runs', '1', '--json', '--out', join(scratch, 'files'), '--set'];
    const delays = [];
    for (const ms of [10, 200]) {
      writeFileSync(join(scratch, 'table.csv'), `from,a\na,${ms}\n`);
      const { stdout } = await scrutineer([
        ...args,
        `network.latency=${join(scratch, 'table.csv')}`,
      ]);
      delays.push(JSON.parse(stdout).points[0].metrics.update_delay_p50_s);
    }
    expect(delays[1]).toBeGreaterThan(delays[0] + 0.15);
  });

  it('exits 1 where a point fails an expectation, and 2 for what only a run can find', async () => {
    const failed = await sweep('one', ['--set', 'expect=[audited_share == 1]']);
    expect([failed.code, failed.stdout]).toEqual([
      1,
      expect.stringContaining('at referees.sample_rate=25%, referees.tally=proof'),
    ]);
    const bad = await scrutineer([
      'sweep',
      file,
      '--set',
      `network.latency=${scratchFile('bad.csv', 'from,a\na,soon\n')}`,
    ]);
    expect([bad.code, bad.stderr]).toEqual([2, expect.stringMatching(/bad\.csv:2:\d+: .*\n$/)]);
  });

  it.each([
    [['--runs', '0'], 'from 1 to 100000'],
    [['--workers', 'many'], 'from 1 to 256'],
    [['--vary', 'peers'], 'as in'],
    [['--vary', 'seed=1..200', '--runs', '1000'], 'the most is 100000'],
    [['--queue', 'localhost'], 'redis://'],
    [['--queue', 'redis://:a%zz@127.0.0.1'], '%25'],
  ])('refuses %j', async (args, problem) => {
    expect(await scrutineer(['sweep', file, ...args])).toEqual({
      code: 2,
      stdout: '',
      stderr: expect.stringContaining(problem),
    });
  });
});

it('run --runs pools as a point of a sweep does', async () => {
  const { stdout } = await scrutineer([
    'run',
    file,
    '--runs',
    '3',
    '--set',
    'referees.sample_rate=25%',
    '--json',
  ]);
  const { metrics, intervals, counts, digest, baselines } = JSON.parse(read('three', 'sweep.json'))
    .points[0];
  expect(JSON.parse(stdout)).toMatchObject({
    runs: 3,
    scenario: { seed: 1, network: { transport: 'virtual' } },
    metrics,
    intervals,
    counts,
    digest,
    baselines,
  });
});
