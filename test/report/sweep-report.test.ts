import { beforeAll, expect, test } from 'vitest';
import { sweepFiles } from '../../report/html/index.js';
import { asCsv, asMarkdown, asRecords } from '../../report/sheet.js';
import { sweepSheet } from '../../report/sweep-sheet.js';
import { runAndMeasure } from '../../sim/play/run.js';
import { pool } from '../../sim/score/pool.js';
import { scenarioOf } from '../support/matches.js';
import { expectToFit, HOSTILE, open, recordsOf, rowsOf, save, textsOf } from './browser.js';

const scenario = scenarioOf({
  name: 'grid',
  peers: 6,
  duration: 3,
  referees: { penalty: 'none' },
  cheaters: [{ count: 1, cheat: 'thrust-boost', start: 0 }],
  baselines: ['central'],
});

let measures;
beforeAll(async () => ({ measures } = await runAndMeasure(scenario)));

const numeric = (key, numbers, unit = '') => ({
  key,
  labels: numbers.map((n) => `${n}${unit}`),
  numbers,
});
const named = (key, labels) => ({ key, labels, numbers: null });

/** A real run's figures, with a chosen number of 100 segments caught, so that its place in a plot is known. */
function pointOf({ caught = 50, theory = null, wronged = 0, runs = 2 }) {
  const [peers, central] = structuredClone(measures);
  peers.fractions.batch_detection_rate = { part: caught, whole: 100 };
  peers.fractions.predicted_batch_detection_rate = theory && { part: theory, whole: 100 };
  peers.counts.false_convictions = wronged;
  // Each metric with a value is another plot to draw, so those that no test reads are left empty.
  for (const one of [peers, central]) {
    for (const name of Object.keys(one.fractions))
      if (!name.includes('detection')) one.fractions[name] = null;
  }
  const pooled = (one) => ({ ...pool(Array(runs).fill(one), []), digest: '' });
  return { ...pooled(peers), runs, baselines: { central: pooled(central) }, expectations: [] };
}

function sweepOf(axes, pointAt = () => pointOf({}), rest = {}) {
  const places = axes.reduce(
    (all, { labels }) => all.flatMap((place) => labels.map((_, i) => [...place, i])),
    [[]],
  );
  const points = places.map((place) => ({
    ...pointAt(...place),
    values: Object.fromEntries(axes.map(({ key, labels }, a) => [key, labels[place[a]]])),
  }));
  return { format: 1, scenario, axes, runs: 2, points, interrupted: false, warnings: [], ...rest };
}

/** Where the marks of the first panel lie on screen, read against its own axis, in percent. */
function measure(page, plot) {
  return page.$eval(`#plot-${plot} .wide g[text-anchor=middle]`, (panel) => {
    const boxes = (selector) =>
      [...panel.querySelectorAll(selector)].map((mark) => mark.getBoundingClientRect());
    const grid = boxes('[aria-label=y-grid] line').map(({ y }) => y);
    const read = (y) => Math.round((100 * (grid[0] - y)) / (grid[0] - grid.at(-1))) + 0;
    const centres = (selector) => boxes(selector).map(({ y, height }) => read(y + height / 2));
    return {
      dots: centres('[aria-label=dot] circle'),
      xs: boxes('[aria-label=dot] circle').map(({ x }) => x),
      theory: centres('[aria-label=dot] path'),
      spans: boxes('[aria-label=area] path, [aria-label=link] path')
        .filter(({ height }) => height > 0)
        .map(({ top, bottom }) => [read(bottom), read(top)]),
    };
  });
}

const twoKeys = () =>
  sweepOf([numeric('liars', [0, 8, 16]), numeric('rate', [25, 100], '%')], (x, s) =>
    pointOf({ caught: 40 + 50 * s - 10 * x, theory: s === 1 && x < 2 ? 95 - 10 * x : null }),
  );

test('curves, bands, theory and the heat map show the sweep’s figures', async (context) => {
  const sweep = twoKeys();
  const page = await open(context, sweepFiles(sweep)['report.html']);
  const ends = (point) =>
    sweep.points[point].intervals.batch_detection_rate.map((end) => Math.round(100 * end));
  expect(await measure(page, 'batch_detection_rate')).toMatchObject({
    dots: [40, 30, 20, 90, 80, 70],
    theory: [95, 85],
    spans: [
      [ends(4)[0], ends(0)[1]],
      [ends(5)[0], ends(1)[1]],
    ],
  });
  const heat = await page.$$eval(
    '#plot-batch_detection_rate-heat .wide [aria-label=text] text',
    (cells) =>
      cells
        .map((cell) => ({ text: cell.textContent, box: cell.getBoundingClientRect() }))
        .sort((a, b) => a.box.y - b.box.y || a.box.x - b.box.x)
        .map(({ text }) => text),
  );
  expect(heat).toEqual(['90%', '80%', '70%', '40%', '30%', '20%']);
  expect((await rowsOf(page, 'batch_detection_rate'))[1]).toEqual([
    '0',
    '100%',
    '2',
    expect.stringMatching(/^90% 180 of 200 segments \[85.1%, 93.4%\]$/),
    expect.stringMatching(/^100% /),
    '95%',
  ]);
  await expectToFit(page);
});

test('plots and the whole table are saved as files', async (context) => {
  const sweep = twoKeys();
  const files = sweepFiles(sweep);
  expect(sweepFiles(twoKeys())).toEqual(files);
  const page = await open(context, files['report.html'], 375);
  const svg = await save(page, 'batch_detection_rate.svg');
  expect(svg).toBe(files['plots/batch_detection_rate.svg']);
  expect(await textsOf(page, svg)).toEqual(
    expect.arrayContaining([
      'Cheating segments caught by their own audit',
      'rate:',
      '25%',
      'theory',
      'liars',
      'Peers',
      'Central server',
    ]),
  );
  expect(await textsOf(page, files['plots/detection_rate.svg'])).not.toContain('theory');
  const sheet = sweepSheet(sweep);
  expect(await save(page, 'points.csv')).toBe(asCsv(sheet));
  expect(await save(page, 'points.md')).toBe(asMarkdown(sheet));
  expect(JSON.parse(await save(page, 'points.json'))).toEqual(asRecords(sheet));
  await expectToFit(page);
});

test('numbers are put in order, on a log scale where they span decades', async (context) => {
  const sweep = sweepOf([numeric('budget', [1000, 10, 100])], (x) =>
    pointOf({ caught: [90, 10, 60][x] }),
  );
  const page = await open(context, sweepFiles(sweep)['report.html']);
  const { dots, xs } = await measure(page, 'batch_detection_rate');
  expect(dots).toEqual([10, 60, 90, 100, 100, 100]);
  expect(xs[1] - xs[0]).toBeCloseTo(xs[2] - xs[1], 0);
  expect(await page.textContent('#plot-batch_detection_rate .wide')).toContain(
    'budget (log scale)',
  );
});

test('an unfinished point is a gap, and unequal points show counts per run', async (context) => {
  const sweep = sweepOf(
    [numeric('seats', [1, 2, 3])],
    (x) => pointOf({ runs: [2, 0, 1][x], wronged: 3 }),
    { interrupted: true },
  );
  sweep.points[0].expectations = [{ expect: 'false_convictions == 0', actual: 6, met: false }];
  const page = await open(context, sweepFiles(sweep)['report.html']);
  const top = await page.textContent('header');
  expect(top).toContain('Interrupted. The figures cover only the 3 of 6 runs that finished.');
  expect(top).toContain('false_convictions == 0 at 1 of 3 points');
  expect(top).toContain('Innocent peers were convicted at 2 of 3 points');
  const { dots, spans } = await measure(page, 'batch_detection_rate');
  expect(dots).toEqual([50, 50, 100, 100]);
  // The last point has one run, and so no interval.
  expect(spans).toContainEqual([43, 57]);
  expect(spans).not.toContainEqual([40, 60]);
  expect((await rowsOf(page, 'points'))[1]).toEqual(['2', '0', ...Array(4).fill('not run')]);
  expect(await page.textContent('#plot-false_convictions .wide title')).toBe(
    'Innocent peers convicted, per run',
  );
  expect(
    (await page.locator('#plot-false_convictions .wide circle title').allTextContents()).slice(
      0,
      2,
    ),
  ).toEqual(['Peers, at 1: 3', 'Peers, at 3: 3']);
});

test('keys and labels stay text in the page, in every plot and in the CSV', async (context) => {
  const labels = ['=1+1', HOSTILE, '\u0000\uffff]]>'];
  const axes = [
    named('<x>', labels),
    ...[`${HOSTILE}y`, '=z'].map((key) => named(key, labels.slice(0, 2))),
  ];
  const files = sweepFiles(
    sweepOf(axes, (x) => pointOf({ caught: 10 * x }), {
      scenario: { ...scenario, name: '<script>' },
      warnings: [HOSTILE],
    }),
  );
  const page = await open(context, files['report.html'], 375);
  expect(await page.locator('script, img').count()).toBe(0);
  expect(await page.textContent('h1')).toBe('<script>');
  for (const name of Object.keys(files).filter((name) => name.endsWith('.svg')))
    expect(await textsOf(page, files[name])).toEqual(expect.arrayContaining(['<x>', '=1+1']));
  expect(recordsOf(await save(page, 'points.csv'))[1]).toMatchObject({
    scenario: '<script>',
    '<x>': "'=1+1",
    "'=z": HOSTILE,
  });
  await expectToFit(page);
});

test('one point is shown as a run is, and a sweep with no run has no plot', async (context) => {
  for (const axes of [[], [named('seats', ['3'])]]) {
    const files = sweepFiles(sweepOf(axes));
    expect(Object.keys(files)).toEqual(['report.html', 'plots/rates.svg']);
    const page = await open(context, files['report.html']);
    expect(await page.textContent('#plot-rates .wide')).toContain('50% · 100 of 200');
  }
  const unplayed = sweepOf([numeric('seats', [1, 2])], () => pointOf({ runs: 0 }));
  expect(Object.keys(sweepFiles(unplayed))).toEqual(['report.html']);
});

test('of 10,000 points some are drawn, and the page says which', async (context) => {
  const hundred = Array.from({ length: 100 }, (_, i) => i + 1);
  const points = hundred.map((caught) => ({ ...pointOf({ caught }), baselines: {} }));
  const files = sweepFiles(
    sweepOf([numeric('a', hundred), numeric('b', hundred)], (a, b) => points[(a + b) >> 1]),
  );
  expect(files['report.html'].length).toBeLessThan(8e6);
  const page = await open(context, files['report.html'], 375);
  expect(await page.textContent('#plot-batch_detection_rate .wide')).toContain(
    'Only 7 of the 100 values of b',
  );
  expect(await page.textContent('#table-points figcaption')).toContain(
    'The first 100 of 10,000 rows',
  );
  expect((await save(page, 'points.csv')).trimEnd().split('\n')).toHaveLength(10_001);
  await expectToFit(page);
});
