// With a limit, a check passes only if everything was judged.
import { mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { gzipSync } from 'node:zlib';
import { describe, expect, it } from 'vitest';
import { checkPaths } from '../../../logs/check/files.js';
import { parseScenario } from '../../../sim/scenario/load.js';
import { scrutineer } from '../../support/cli.js';
import { scratch, scratchFile } from '../../support/files.js';

const lines = (line, count = 40) =>
  Array.from({ length: count }, (_, i) => `${line(i)}\n`).join('');
const HONEST = `t,x,y\n${lines((i) => `${i / 40},${i / 100},0.1234`)}`;
const CHEAT = `${HONEST}1,5000,0.1234\n`;
const record = (i, more = {}) =>
  JSON.stringify({ player: 'ann', t: i / 40, x: i / 100, y: 0, ...more });
const check = (text, options = {}) =>
  checkPaths([scratchFile('log.csv', text)], { maxAccel: 15, ...options });

function folderOf(files) {
  const folder = mkdtempSync(join(scratch, 'logs-'));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content as string);
  }
  return folder;
}

describe('a folder', () => {
  it.each([
    ['notes.csv', {}],
    ['README.txt', {}],
    ['notes/b.csv', {}],
    ['.b.csv', {}],
    ['b.log', {}],
    ['b', {}],
    ['tracks.csv', { 'check.json': '{}' }],
    ['b.csv', { 'clean/a.csv': HONEST }],
    ['unsorted/b.csv', { 'recording/clean/a.csv': HONEST }],
  ])('has its %s judged, beside %#', async (name, others) => {
    const folder = folderOf({ 'a.csv': HONEST, ...others, [name]: CHEAT });
    const { tracks, passed } = await checkPaths([folder], { maxAccel: 15 });
    const caught = tracks.filter(({ verdict }) => verdict === 'violation');
    expect(caught).toMatchObject([{ file: join(folder, name), label: null }]);
    expect(passed).toBe(false);
  });

  it('labels a file by its folder, whatever its name', async () => {
    const folder = folderOf({ 'clean/a.csv': HONEST, 'cheat/b.dat': CHEAT });
    const { confusion } = await checkPaths([folder], { maxAccel: 15 });
    expect(confusion).toMatchObject({ caught: 1, cleared: 1 });
  });

  it.each([
    ['b.log', HONEST.replace('0.05,0.02', '0.05,NaN')],
    ['b.csv.gz', gzipSync(CHEAT)],
    ['b.json', `[${record(0)},\n${record(1)}]`],
  ])('does not pass with movement in %s that cannot be read', async (name, content) => {
    const result = await checkPaths([folderOf({ 'a.csv': HONEST, [name]: content })], {
      maxAccel: 15,
    });
    expect(result).toMatchObject({ passed: false, errors: [expect.stringContaining(name)] });
  });

  it.each([
    ['m.log.gz', gzipSync(CHEAT)],
    ['logs.tar.gz', gzipSync(CHEAT)],
    ['m.parquet', Buffer.from('PAR1\0\0')],
    ['m.csv', CHEAT.replace('t,x,y', 'when,a,b')],
    ['events.jsonl', lines((i) => `INFO ${record(i)}`)],
    ['m.csv', `Time,Position\n${lines((i) => `${i},X=${i} Y=1 Z=0`)}`],
    ['match.log', lines(() => 'Loading the map', 60) + CHEAT],
    ['match.log', `${lines(() => 'Loading the map', 9000)}t,x,y\n${lines((i) => `${i},0,0`)}`],
    ['match.log', lines((i) => `[${i}] ann moved to (${i}.5, 2.5)`)],
  ])('does not pass with a limit while %s is unread (%#)', async (name, content) => {
    const folder = folderOf({ 'clean/a.csv': HONEST, [name]: content });
    const { passed, unjudged, errors } = await checkPaths([folder], { maxAccel: 15 });
    expect([passed, ...unjudged, ...errors]).toEqual([false, expect.stringContaining(name)]);
  });

  it('passes with what run and check wrote in it', async () => {
    const folder = join(folderOf({}), 'run');
    const scenario = scratchFile('small.json', '{"peers":6,"duration":4}');
    await scrutineer(['run', scenario, '--record', '--out', folder]);
    const args = ['check', folder, '--max-accel', '1000'];
    expect((await scrutineer([...args, '--out', join(folder, 'checked')])).code).toBe(0);
    expect((await scrutineer(args)).code).toBe(0);
  });

  it('passes with files that are no movement, and names them', async () => {
    const others = {
      '._a.csv': Buffer.from([0, 5, 22, 7]),
      '.git/config': '[core]\n',
      'plot.png': Buffer.from([0x89, 0x50, 0x4e, 0, 0, 1]),
      'README.txt': `Our logs look like this:\n\nt,x,y\n0,0,0\n1,0,0\n\n${lines(() => 'Ask Ann about them.', 3)}`,
      'scores.dat': `round,kills,deaths\n${lines((i) => `${i},3,4`)}`,
    };
    const folder = folderOf({ 'a.csv': HONEST, ...others });
    const { code, stdout, stderr } = await scrutineer([
      'check',
      folder,
      '--max-accel',
      '15',
      '--json',
    ]);
    const { passed, skipped } = JSON.parse(stdout);
    expect([code, passed]).toEqual([0, true]);
    expect(skipped.map((path) => relative(folder, path))).toEqual([
      '._a.csv',
      '.git',
      'plot.png',
      'README.txt',
      'scores.dat',
    ]);
    expect(stderr).toMatch(/not read.*README\.txt/);
  });

  it('that a scenario flies has its other movement named', () => {
    const folder = folderOf({ 'notes.csv': HONEST, 'b.log': HONEST });
    const { scenario, source } = parseScenario(
      JSON.stringify({ tracks: { files: [folder] } }),
      's.json',
    );
    expect(scenario.tracks.files).toEqual([join(folder, 'notes.csv')]);
    expect(source.notes).toEqual([expect.stringMatching(/b\.log: this is not flown/)]);
  });
});

describe('a log', () => {
  const noted = `t,x,y,note\n${lines((i) => `${i / 40},0,0,`)}`;
  const named = (between, name) =>
    `who,t,x,y\n${lines((i) => `ann,${i / 40},0,0\n@,${i / 40},${50 * (i % 2)},0`)}`
      .replaceAll(',', between)
      .replaceAll('@', name);

  it.each([
    ['two rows', 't,x,y\n0,0,0\n0.025,5000,0\n', /"log" has 2 samples/],
    [
      'a player who is seen once',
      lines(record) + record(40, { player: 'bob' }),
      /"bob" has 1 sample/,
    ],
    ['a cut last line', `${HONEST}1,5000`, /:42: the last line is cut off/],
    ['a cut last record', lines(record) + record(40).slice(0, -3), /:41: the last line is cut off/],
    ['a last sample that says "total"', `${noted}1,5000,0,total\n`, /:42: .*totals or a sample/],
    ['a row above its heading', `-1,5000,0\n${HONEST}`, /:1: this row is above the heading/],
    [
      'positions under a new key',
      `${lines(record, 300)}{"t":9,"pos":[5000,0]}\n`,
      /:301: .*"pos.x"/,
    ],
  ])('does not pass with %s', async (_, text, reason) => {
    const { passed, unjudged, errors } = await check(text);
    expect([passed, unjudged, errors]).toEqual([false, [expect.stringMatching(reason)], []]);
    expect((await check(text, { maxAccel: undefined })).unjudged).toEqual([]);
  });

  it.each([
    ['events', lines((i) => `${record(i)}\n{"t":${i / 40},"event":"chat","player":null}`)],
    ['a row of totals', `${HONEST}Total,7.8,4.9\n`],
    ['a row that is commented out', `${HONEST}#1,5000,0\n`],
    ['a row that is written twice', `${HONEST}0.975,0.39,0.1234\n`],
  ])('passes with %s', async (_, text) => {
    expect(await check(text)).toMatchObject({
      passed: true,
      unjudged: [],
      tracks: [{ samples: 40 }],
    });
  });

  it.each(['#7', '# 7', '%', '// me'])('has its player %j judged', async (name) => {
    const { tracks } = await check(named(',', name), { columns: 'id=who' });
    expect(tracks).toMatchObject([{ verdict: 'clean' }, { id: name, verdict: 'violation' }]);
  });

  it('is refused where a player between spaces may be a comment', async () => {
    const { errors } = await check(named(' ', '#7'), { columns: 'id=who' });
    expect(errors).toEqual([expect.stringMatching(/:3:1: this may be a comment/)]);
  });

  it('does not take a player called Mean for a row of totals', async () => {
    const rows = lines((i) => `ann,${i / 40},0,0`, 20_000);
    const { tracks } = await check(`player,t,x,y\nMean,0,0,0\nMean,1,0,0\n${rows}Mean,2,5000,0\n`);
    expect(tracks[0]).toMatchObject({ id: 'Mean', verdict: 'violation' });
  });

  it('leaves out no record that has the chosen columns', async () => {
    const text = `{"t":0,"x":1,"y":1}\n${lines((i) => JSON.stringify({ t: i / 40, a: 50 * (i % 2), b: 0 }))}`;
    const { tracks } = await check(text, { columns: 'x=a,y=b' });
    expect(tracks).toMatchObject([{ samples: 40, verdict: 'violation' }]);
  });

  it('exits with 2 if a limit judged too little, and with 1 if it also found a cheat', async () => {
    const short = scratchFile('short.csv', 't,x,y\n0,0,0\n0.025,5000,0\n');
    const limit = ['--max-accel', '15'];
    const runs = [[short], [short, ...limit], [short, scratchFile('cheat.csv', CHEAT), ...limit]];
    const results = await Promise.all(runs.map((args) => scrutineer(['check', ...args])));
    expect(results.map(({ code }) => code)).toEqual([0, 2, 1]);
    expect(results[1].stderr).toMatch(/not judged: .*short\.csv/);
  });
});
