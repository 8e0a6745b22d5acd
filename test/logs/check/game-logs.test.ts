// Logs in the shapes that games really write. The files in ../cases are made up.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { checkPaths } from '../../../logs/check/files.js';
import { checkSamples } from '../../../logs/check/samples.js';
import { scrutineer } from '../../support/cli.js';
import { outsideData, scratch, scratchFile } from '../../support/files.js';

const caseOf = (name) => join('test/logs/cases', name);
const rows = (heading, count, row) =>
  `${heading}\n${Array.from({ length: count }, (_, i) => `${row(i)}\n`).join('')}`;

async function check(file, flags = '') {
  const ran = await scrutineer(['check', file, '--json', ...flags.split(' ').filter(Boolean)]);
  return { ...ran, ...(ran.stdout && JSON.parse(ran.stdout)) };
}

describe('excuses', () => {
  const ROUNDS = '--tick-rate 64 --length-unit in --max-speed 7';

  it('lists every violation, suggests the column, and then finds only the cheater', async () => {
    const bare = await check(caseOf('rounds.csv'), ROUNDS);
    expect(bare.tracks[0].violations.map(({ from_s }) => from_s)).toEqual([1, 2]);
    expect(bare.warnings).toEqual([expect.stringMatching(/"round" changes.*--excuse round$/)]);

    const { tracks, warnings, code } = await check(
      caseOf('rounds.csv'),
      `${ROUNDS} --excuse round`,
    );
    expect(tracks).toMatchObject([
      { verdict: 'clean', excused: 2, violations: [] },
      { verdict: 'violation', excused: 2, violations: [{ to_s: 127 / 64, kernel: 'speed' }] },
    ]);
    expect(tracks[1].violations[0].from_s).toBeCloseTo(1.03, 2);
    expect([warnings, code]).toEqual([[], 1]);
  });

  it('excuses a flag that is set on one row, even one that JSON leaves out till then', async () => {
    const blink = await check(caseOf('blink.csv'), '--max-speed 7 --excuse teleported');
    expect(blink).toMatchObject({ code: 0, tracks: [{ excused: 2 }] });
    const record = (i) =>
      JSON.stringify({ t: i / 20, x: i / 4 + (i >= 300) * 50, y: 0, warp: i === 300 || undefined });
    const file = scratchFile(
      'late.jsonl',
      rows(record(0), 400, (i) => record(i + 1)),
    );
    expect((await check(file, '--max-speed 7')).code).toBe(1);
    expect((await check(file, '--max-speed 7 --excuse warp')).code).toBe(0);
    expect(await check(file, '--max-speed 7 --excuse wrap')).toMatchObject({
      code: 1,
      warnings: [expect.stringContaining('"wrap" changes in no track')],
    });
  });

  it('carries an excuse over rows with no position, and onto a repeated stamp', async () => {
    const dead = (i) =>
      i >= 20 && i < 30 ? `${i / 20},,,0` : `${i / 20},${i / 4 + (i > 20) * 90},0,1`;
    const twice = (i) => `${(i - (i >= 20)) / 20},${i / 4 + (i >= 20) * 90},0,${Number(i >= 20)}`;
    for (const row of [dead, twice]) {
      const file = scratchFile('life.csv', rows('t,x,y,life', 60, row));
      expect((await check(file, '--max-speed 7')).code).toBe(1);
      expect((await check(file, '--max-speed 7 --max-accel 9 --excuse life')).code).toBe(0);
    }
  });

  it('passes nothing of which every row is excused, and excuses no other mover', async () => {
    const jumps = scratchFile(
      'all.csv',
      rows('t,x,y,n', 50, (i) => `${i / 20},${i * 9},0,${i}`),
    );
    expect(await check(jumps, '--max-speed 7 --excuse n')).toMatchObject({
      code: 2,
      tracks: [{ verdict: 'unjudged', excused: 49 }],
    });
    expect((await check(jumps, '--max-speed 7 --excuse x')).stderr).toContain(
      'excuse all movement',
    );
    const row = (i) => `${i / 20},${(i > 20) * 50},0,${(i > 20) * 50},1,${Number(i > 20)}`;
    const two = scratchFile('two.csv', rows('t,p1_x,p1_y,p2_x,p2_y,p1_lives', 50, row));
    expect((await check(two, '--max-speed 7 --excuse p1_lives')).tracks).toMatchObject([
      { id: 'p1', verdict: 'clean' },
      { id: 'p2', verdict: 'violation' },
    ]);
  });

  it('says so where most players jump at once, and no column changes', async () => {
    const row = (i) => `${'abc'[i % 3]},${Math.floor(i / 3) / 20},${(i >= 90) * 40},${i % 3}`;
    const { warnings } = await check(
      scratchFile('at.csv', rows('player,t,x,y', 180, row)),
      '--max-speed 7',
    );
    expect(warnings).toEqual([expect.stringMatching(/at.csv:92: 3 of 3 tracks jump.*--excuse/)]);
  });

  it('draws each violation and each excuse, on a panel for each limit', async () => {
    const out = join(scratch, 'plots');
    const flags = `${ROUNDS} --max-ground-speed 7 --excuse round --out ${out}`;
    await check(caseOf('rounds.csv'), flags);
    const svg = readFileSync(join(out, 'plots', 'track-2-90000000000000002.svg'), 'utf8');
    const drawn = (pattern) =>
      [...svg.matchAll(pattern)].map(([group]) => group.split(/<(?:line|rect)/).length - 1);
    expect(drawn(/<g [^>]*stroke="#6c757d".*?<\/g>/g)).toEqual([2, 2]);
    expect(drawn(/<g [^>]*aria-label="rect".*?<\/g>/g)).toEqual([1, 1]);
  });
});

describe('violations', () => {
  const flight = (hertz, seconds, x) =>
    Array.from({ length: hertz * seconds }, (_, i) => ({ t: i / hertz, x: x(i / hertz), y: 0 }));

  it.each([20, 64, 500])('are as short as each jump, at %d Hz', (hertz) => {
    const samples = flight(hertz, 6, (t) => t + 20 * (t >= 2) + 20 * (t >= 4));
    for (const limits of [{ maxSpeed: 5 }, { maxAccel: 5 }, { maxGroundSpeed: 5 }]) {
      const { violations, first_violation_s: first } = checkSamples(samples, limits);
      expect([first, ...violations.map(({ from_s }) => from_s)]).toEqual([2, 2, 4]);
      for (const { from_s: from, to_s: to } of violations) expect(to - from).toBeLessThan(0.11);
    }
  });

  it('are joined past a thousand, and still cover every jump', () => {
    const samples = flight(10, 3000, (t) => 20 * Math.floor(t + 0.01));
    const { violations } = checkSamples(samples, { maxSpeed: 5 });
    expect(violations.length).toBeLessThanOrEqual(1000);
    for (let t = 1; t < 3000; t += 37)
      expect(violations.some(({ from_s: from, to_s: to }) => from <= t && t <= to)).toBe(true);
  });

  it('are all listed for a recording', async () => {
    const out = join(scratch, 'jumps');
    const cheaters = 'cheaters=[{cheat: teleport, start: 1.5, every: 3}]';
    const set = [cheaters, 'peers=6', 'duration=9', 'corrupt_referees=[]', 'expect=[]'];
    await scrutineer(['generate', 'demo', ...set.flatMap((one) => ['--set', one]), '--out', out]);
    const [{ violations }] = (await checkPaths([join(out, 'cheat')], {})).tracks;
    expect(violations.map(({ from_s }) => Math.round(2 * from_s) / 2)).toEqual([1.5, 4.5, 7.5]);
  });

  it('take an excuse on a sample', () => {
    const samples = flight(20, 4, (t) => 20 * (t >= 2));
    const excused = samples.map((sample) => ({ ...sample, excused: sample.t === 2 }));
    expect(checkSamples(excused, { maxAccel: 1 })).toMatchObject({ verdict: 'clean', excused: 1 });
  });
});

describe('ground speed', () => {
  it.each(['fall.csv', 'stairs.csv'])('leaves out the vertical part of %s', async (name) => {
    const flags = '--tick-rate 20 --up y';
    const { code, tracks } = await check(caseOf(name), `${flags} --max-ground-speed 7`);
    expect([code, tracks[0].peak_ground_speed]).toEqual([0, 5.6]);
    expect((await check(caseOf(name), `${flags} --max-speed 7`)).code).toBe(1);
    const slower = await check(caseOf(name), `${flags} --max-ground-speed 5`);
    expect(slower.tracks[0].kernel).toBe('ground-speed');
  });

  it('finds a jump between close samples or on a repeated stamp, unless it is upwards', () => {
    const still = Array.from({ length: 120 }, (_, i) => ({ t: i / 60, x: 0, y: 0, z: 0 }));
    for (const [axis, verdict] of [
      ['x', 'violation'],
      ['z', 'clean'],
    ]) {
      const alternating = still.map((sample, i) => ({ ...sample, [axis]: 50 * (i % 2) }));
      const repeated = still.toSpliced(60, 0, { ...still[59], [axis]: 50 });
      for (const samples of [alternating, repeated])
        expect(checkSamples(samples, { maxGroundSpeed: 7 }).verdict).toBe(verdict);
    }
  });

  it('asks which way is up only where the verdict turns on it', async () => {
    for (const limit of ['--max-accel 20', '--max-ground-speed 39'])
      expect(await check(caseOf('y-up.csv'), limit)).toMatchObject({
        code: 2,
        stderr: expect.stringMatching(/y looks like up.*--up y/),
      });
    expect((await check(caseOf('y-up.csv'), '--max-accel 20 --up y')).code).toBe(0);
    expect((await check(caseOf('y-up.csv'), '--max-accel 20 --up z')).code).toBe(1);
    expect((await check(caseOf('y-up.csv'), '--max-speed 39')).code).toBe(1);
  });

  it.for([
    ['Jump.csv', [[3.08, 0.02]]],
    ['FullSpeedLeftRightTurn.csv', [[23.09, 23.09]]],
    [
      'GroundShot.csv',
      [
        [23.09, 23.09],
        [29.06, 27.29],
      ],
    ],
  ])("gives Rocket League's speeds in %s", async ([file, speeds], context) => {
    const path = outsideData(context, 'rocket-league', file);
    const { tracks } = await check(path, '--tick-rate 120 --length-unit cm');
    expect(tracks.map((track) => [track.peak_speed, track.peak_ground_speed])).toEqual(
      speeds.map((pair) => pair.map((speed) => expect.closeTo(speed, 1.8))),
    );
  });
});

describe('a stall', () => {
  it('leaves a track unjudged, and says that its stamps are bunched', async () => {
    expect(await check(caseOf('stall.csv'), '--up y --max-speed 7')).toMatchObject({
      code: 2,
      tracks: [{ verdict: 'unjudged', detail: expect.stringContaining('stamps are bunched') }],
    });
  });

  it('hides no jump within it, and no row too many', async () => {
    const text = readFileSync(caseOf('stall.csv'), 'utf8');
    const extra = (i) => `${i < 20 ? 50 * i : i < 60 ? 1200 + i : 50 * i - 1700},${0.28 * i},0`;
    for (const forged of [text.replace(',9.8000,', ',59.8000,'), rows('time_ms,x,y', 90, extra)])
      expect((await check(scratchFile('forged.csv', forged), '--up y --max-speed 7')).code).toBe(1);
  });
});

describe('a stall, from row 40 to 50,', () => {
  const stalled = (xAt) => {
    const stamp = (i) => (i >= 40 && i < 50 ? 2.45 + (i - 40) / 1000 : i / 20);
    const text = rows('t,x,y', 100, (i) => `${stamp(i)},${xAt(i) + 0.0013},0`);
    return check(scratchFile('stalled.csv', text), '--max-speed 7');
  };

  it('convicts nobody who sets off during it', async () => {
    expect((await stalled((i) => Math.max(0, i - 40) / 4)).code).toBe(2);
  });

  it.each([50, 56, 64])('hides no jump at row %d', async (at) => {
    expect((await stalled((i) => i / 4 + (i >= at) * 5000)).code).toBe(1);
  });
});

describe('a second player, who runs at 50 m/s,', () => {
  const [walk, run] = [0.25, 2.5].map((step) => (i) => step * i + 0.0013);
  const ann = (i) => ({ id: 'ann', x: walk(i), y: 0 });
  const bob = (i) => ({ id: 'bob', x: run(i), y: 9 });
  const late = (i) => (i < 250 ? [] : [bob(i)]);
  const json = (record) =>
    scratchFile(
      'two.jsonl',
      rows('', 300, (i) => JSON.stringify({ t: i / 20, ...record(i) })),
    );
  const csv = (heading, row) =>
    scratchFile(
      'two.csv',
      rows(heading, 100, (i) => `${i / 20},${row(i)}`),
    );

  it.each([
    ['in another team', () => json((i) => ({ red: [ann(i)], blue: [bob(i)] }))],
    [
      'on a line of its own, with a list of places',
      () =>
        scratchFile(
          'own.jsonl',
          rows('', 200, (i) =>
            JSON.stringify({ t: (i >> 1) / 20, ...[ann, bob][i % 2](i >> 1), route: [ann(0)] }),
          ),
        ),
    ],
    ['one level down', () => json((i) => ({ state: { players: [ann(i), bob(i)] } }))],
    ['with a clock of its own', () => json((i) => ({ players: [ann(i), { ...bob(i), t: i }] }))],
    [
      "under the first one's name",
      () => json((i) => ({ players: { a: { ...ann(i), id: 7 }, b: { ...bob(i), id: 7 } } })),
    ],
    [
      'as the opponent',
      () => csv('t,player_x,player_y,opponent_x,opponent_y', (i) => [walk(i), 0, run(i), 0]),
    ],
    [
      'upwards',
      () => csv('t,p1_x,p1_y,p1_height,p2_x,p2_y,p2_height', (i) => [walk(i), 0, 0, 0, 0, run(i)]),
    ],
  ])('is caught %s', async (_, file) => {
    const { tracks } = await check(file(), '--max-speed 7');
    expect(tracks.map(({ verdict }) => verdict)).toEqual(['clean', 'violation']);
  });

  it.each([
    [/under "blue"/, () => json((i) => ({ red: [ann(i)], blue: late(i) }))],
    [/under "p3"/, () => json((i) => ({ p1: ann(i), p2: ann(i), p3: late(i)[0] }))],
    [/"players" is empty in the first/, () => json((i) => ({ props: [ann(0)], players: late(i) }))],
    [
      /gets shorter.*--columns id=NAME/,
      () =>
        json((i) => ({
          players: [
            { x: 0, y: 0 },
            { x: run(i), y: 0 },
          ].slice(i > 5),
        })),
    ],
    [
      /"keeper_x" may be another mover.*x=6,y=7/,
      () =>
        csv('t,home_x,home_y,away_x,away_y,keeper_x,keeper_y', (i) => [
          walk(i),
          0,
          walk(i),
          1,
          run(i),
          0,
        ]),
    ],
    [
      /"bob" has a position in no row/,
      () => csv('t,player,x,y', (i) => `ann,${walk(i)},0\n${i / 20},bob,NaN,NaN`),
    ],
  ])('does not pass unseen: %s', async (message, file) => {
    const { code, stderr } = await check(file(), '--max-speed 7');
    expect([code, stderr]).toEqual([2, expect.stringMatching(message)]);
  });

  it('does not pass for falling, however much it hops', async () => {
    const hop = (i) => Math.abs(Math.sin(i / 5));
    const file = csv(
      't,player,x,y,z',
      (i) => `ann,${walk(i)},${hop(i)},0\n${i / 20},bob,0,${hop(i)},${run(i)}`,
    );
    expect((await check(file, '--max-ground-speed 7')).stderr).toContain('give --up y');
  });

  it.each([
    ['t,p1_x,p1_y,p2_x,p2_y,lives_p1', 'lives_p1', ['clean', 'violation']],
    [
      't,player_x,player_y,player_2_x,player_2_y,player_2_lives',
      'player_2_lives',
      ['violation', 'clean'],
    ],
  ])('has no share in the excuse of another, in %s', async (heading, excuse, verdicts) => {
    const file = csv(heading, (i) => [
      walk(i) + (i > 50) * 90,
      0,
      walk(i) + (i > 50) * 90,
      3,
      +(i > 50),
    ]);
    const { tracks } = await check(file, `--max-speed 7 --excuse ${excuse}`);
    expect(tracks.map(({ verdict }) => verdict)).toEqual(verdicts);
  });
});

describe('the reader', () => {
  it.each([',hi', '"(NaN, NaN, NaN)",hi', '"(5.0, 0.0, 1.0)","meet at (1, 2)"'])(
    'reads %s among vectors',
    async (odd) => {
      const text = rows(
        't,pos,chat',
        40,
        (i) => `${i / 20},${i === 20 ? odd : `"(${i / 4}, 0.0, 1.0)",hi`}`,
      );
      const { code, tracks } = await check(scratchFile('vectors.csv', text), '--max-speed 7');
      expect([code, tracks[0].samples]).toEqual([0, odd.includes('meet') ? 40 : 39]);
    },
  );

  it.each([
    [
      'left-game.csv',
      '--tick-rate 64 --length-unit in',
      ['90000000000000001', '90000000000000002'],
      6.01,
    ],
    ['football.csv', '', ['Ann Lee', 'Bo Park', 'ball'], 5],
    ['yards.csv', '', ['yards'], 9.15],
    ['timedelta.csv', '--length-unit dm', ['AAA'], 80],
    ['wide.csv', '--length-unit 0.01', ['ball', 'player0', 'player1'], 9.61],
    ['snapshots.jsonl', '--tick-rate 20', ['a', 'b'], 4],
    ['unity-vector.csv', '', ['unity-vector'], 4.27],
    ['banner.jsonl', '', ['ann', 'bob'], 4.33],
    ['iso-basic.csv', '', ['iso-basic'], 0.4],
    ['no-time.csv', '--tick-rate 50', ['foot'], 1.5],
    ['midnight.csv', '', ['midnight'], 0.4],
  ])('reads %s', async (name, flags, ids, speed) => {
    const { tracks, code, stderr } = await check(caseOf(name), flags);
    expect([code, tracks?.map(({ id }) => id)], stderr).toEqual([0, ids]);
    // In some the last player cheats.
    expect(tracks.find(({ peak_speed: peak }) => peak > 0).peak_speed).toBeCloseTo(speed, 1);
  });

  it.each([
    ['ball-only-z.csv', '--tick-rate 10 --columns id=player', '--columns id=player,z=none'],
    ['no-time.csv', '', '--tick-rate'],
  ])('refuses %s with the flag that reads it', async (name, flags, advice) => {
    expect(await check(caseOf(name), flags)).toMatchObject({
      code: 2,
      stderr: expect.stringContaining(advice),
    });
    const mended = `${flags} ${advice}${advice.includes('=') ? '' : ' 50'}`;
    expect((await check(caseOf(name), mended)).code).toBe(0);
  });

  it('tells a step of the clock from unsorted rows, and from the next player', async () => {
    const said = async (file) => (await check(file)).stderr;
    expect(await said(caseOf('clock-step.csv'))).toMatch(
      /:104:1: the clock .* steps back by 1.95 s/,
    );
    const swapped = (i) => `${(i ^ (i >= 20)) / 20},${(i ^ (i >= 20)) / 4},0`;
    expect(await said(scratchFile('a.csv', rows('t,x,y', 40, swapped)))).toContain('sort the rows');
    const next = (i) => `${i < 20 ? 'ann' : 'bob'},${(i % 20) / 20},${i % 20},${9 * (i >= 20)}`;
    expect(await said(scratchFile('b.csv', rows('who,t,x,y', 40, next)))).toContain(
      '--columns id=1',
    );
  });

  it.each([
    [
      'players by name',
      (t, x) => ({ t, players: { ann: { x, y: 0 }, bob: { x, y: 5 } } }),
      ['ann', 'bob'],
    ],
    [
      'a list with no ids',
      (t, x) => ({ id: 7, t, ships: [{ pos: [x, 0] }, { pos: [x, 5] }] }),
      ['0', '1'],
    ],
    [
      'a key for each mover',
      (t, x) => ({ t, car: { x, y: 0 }, ball: { x, y: 5 } }),
      ['car', 'ball'],
    ],
  ])('reads JSON with %s', async (_, record, ids) => {
    const text = rows('', 30, (i) => JSON.stringify(record(i / 20, i / 4)));
    const { tracks } = await check(scratchFile('match.jsonl', text));
    expect(tracks).toMatchObject(ids.map((id) => ({ id, peak_speed: 5 })));
  });

  it("takes no ball beside a player's own position for a mover", async () => {
    const row = (i) => `ann,${i / 20},${i / 4},0,${i},1`;
    for (const own of ['x,y', 'player_x,player_y']) {
      const file = scratchFile('long.csv', rows(`player,t,${own},ball_x,ball_y`, 30, row));
      expect((await check(file)).tracks).toMatchObject([{ id: 'ann', peak_speed: 5 }]);
    }
  });

  it('allows for positions that are rounded to their unit', async () => {
    const row = (i) => `${i / 20},${Math.round((32 * 4.3 * i) / 20)},0`;
    const file = scratchFile('fixed.csv', rows('t,x,y', 200, row));
    expect((await check(file, '--length-unit 0.03125 --max-speed 4.31 --max-accel 1')).code).toBe(
      0,
    );
    expect((await check(file, '--length-unit 0.03125 --max-speed 4')).code).toBe(1);
    expect((await check(file, '--length-unit 0')).stderr).toContain('nor the metres in one unit');
  });
});
