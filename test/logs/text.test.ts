import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { InputError } from '../../io/input-error.js';
import { checkColumns, readTracks } from '../../logs/text/read.js';
import { outsideData, scratchFile } from '../support/files.js';

async function readPath(path, options = {}) {
  const tracks = [];
  const reading = await readTracks(path, options, ({ id, flat }) => {
    const samples = [];
    tracks.push({ id, flat, samples });
    return { add: (...sample) => samples.push(sample) };
  });
  return { ...reading, tracks };
}

const read = (content, options?) => readPath(scratchFile('a.csv', content), options);
const rounded = (samples) => samples.map((sample) => sample.map((value) => +value.toFixed(6) + 0));
const lines = (count, line) => Array.from({ length: count }, (_, i) => `${line(i)}\n`).join('');

async function refusal(content, options?) {
  const error = await read(content, options).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(InputError);
  return error.message;
}

/** The same three samples, however they are written. */
const PATH = [
  [0, 1250.5, -2, 3],
  [0.025, 1251, -2.25, 3.5],
  [0.05, 1252.75, -2.5, 4],
];
const written = (heading, row) => heading + lines(3, (i) => row(...PATH[i], i));
const csv = (heading, row) => written(`${heading}\n`, (...sample) => row(...sample).join());
const json = (record) => written('', (...sample) => JSON.stringify(record(...sample)));

describe('formats', () => {
  it.each([
    ['TUM', written('# a flight\n', (t, x, y, z) => ` ${t + 7}\t${x}  ${y} ${z} 0 0 0 1 # ok`)],
    [
      'TUM with spare names',
      written('# t(s) tx ty tz qx qy\n', (t, x, y, z) => `${t} ${x} ${y} ${z}`),
    ],
    ['TUM below prose', written('# the time and x y z\n', (t, x, y, z) => `${t} ${x} ${y} ${z}`)],
    [
      'TUM below a long preamble',
      written('# note\n'.repeat(20_000), (...s) => s.slice(0, 4).join(' ')),
    ],
    ['spaces, named', written('# z [m] time [s] x y\n', (t, x, y, z) => `${z} ${t} ${x} ${y}`)],
    [
      'EuRoC',
      csv(
        '#timestamp, v_RS_R_x [m s^-1], p_RS_R_x [m], p_RS_R_y [m], p_RS_R_z [m], q_RS_x []',
        (_, x, y, z, i) => [1403715524907143169n + BigInt(i * 25e6), 9, x, y, z, 0.5],
      ),
    ],
    ['any order', csv('vel_x,Z,qx,PosY,TIME,pos_x', (t, x, y, z) => [9, z, 9, y, t, x])],
    [
      'units',
      csv('time (ms),x_cm,y [mm],zKm', (t, x, y, z) => [t * 1e3, x * 100, y * 1e3, z / 1e3]),
    ],
    ['a row of units', csv('t,x,y,z\nus,m,m,ft', (t, x, y, z) => [t * 1e6, x, y, z / 0.3048])],
    ['ms by their rate', csv('t,east,north,altitude', (t, x, y, z) => [t * 1e3, x, y, z])],
    ['Unix µs', csv('timestamp,px,py,pz', (t, x, y, z) => [1.7e15 + t * 1e6, x, y, z])],
    ['ns of uptime', csv('t,x,y,z', (t, x, y, z) => [2e12 + t * 1e9, x, y, z])],
    ['a numbered row', csv('id,t,x,y,z', (t, x, y, z, i) => [i + 1, t, x, y, z])],
    [
      'dates in several zones',
      csv('time,x,y,z', (_, x, y, z, i) => [
        ['2024-02-29T23:59:59.975Z', '2024-03-01 01:00:00+01:00', '2024-03-01T00:00:00.025000'][i],
        x,
        y,
        z,
      ]),
    ],
    ['flat JSON', json((t, x, y, z) => ({ timestampMs: t * 1e3, x, y, z }))],
    ['nested JSON', json((t, x, y, z) => ({ t, vel: { x: 1, y: 1, z: 1 }, pos: { x, y, z } }))],
    [
      'JSON arrays and long stamps',
      written(
        '',
        (_, x, y, z, i) =>
          `{"t": ${1403715524907143169n + BigInt(i * 25e6)}, "position": [${x},${y},${z}]}`,
      ),
    ],
  ])('reads %s', async (_, text) => {
    const { tracks, warnings } = await read(text);
    expect(tracks).toMatchObject([{ id: undefined, flat: false }]);
    expect(rounded(tracks[0].samples)).toEqual(PATH);
    expect(warnings).toEqual([]);
  });

  it.each(['x y z in metres', 't x y z of the drone', 'Zeit x y z a b c d', 't x y h'])(
    'keeps the TUM layout below the comment "%s"',
    async (comment) => {
      const row = (t, x, y, z, i) => `${t} ${x} ${y} ${z} 0 0 ${i % 2} 1`;
      const { tracks } = await read(written(`# ${comment}\n`, row));
      expect(tracks.map(({ samples }) => samples)).toEqual([PATH]);
    },
  );

  it('refuses a coordinate that the first JSON records lack', async () => {
    const record = (i) =>
      JSON.stringify({ t: i / 40, pos: { x: 1, y: 2, z: i < 300 ? undefined : 1 } });
    expect(await refusal(lines(301, record))).toMatch(/:301:1: "pos.z" is missing/);
  });

  it('subtracts nanoseconds exactly', async () => {
    const stamps = ['1403715524999999999', '1403715525005000000', '1403715525010000003'];
    for (const text of [
      `t,x,y\n${lines(3, (i) => `${stamps[i]},0,0`)}`,
      lines(3, (i) => `{"t":${stamps[i]},"x":0,"y":0}`),
    ]) {
      const { tracks } = await read(text);
      expect(tracks[0].samples.map(([t]) => t)).toEqual([0, 0.005000001, 0.010000004]);
    }
  });

  it('reads every number as JavaScript does', async () => {
    const numbers = fc
      .sample(fc.tuple(fc.double({ min: -1e7, max: 1e7, noNaN: true }), fc.nat(12)), {
        seed: 1,
        numRuns: 2000,
      })
      .map(([value, digits], i) => [String(value), (Math.sin(i) * 1e4).toFixed(digits)]);
    const { tracks } = await read(`t_s,x,y\n${lines(2000, (i) => `${i},${numbers[i]}`)}`);
    expect(tracks[0].samples.map(([, x, y]) => [x, y])).toEqual(numbers.map((n) => n.map(Number)));
  });

  it.each([
    ['t,x,y', [0, 1, 2, 0]],
    ['t,x,z', [0, 1, 0, 2]],
  ])('reads %s as flat', async (heading, sample) => {
    const { tracks } = await read(`${heading}\n5,1,2\n`);
    expect(tracks).toEqual([{ id: undefined, flat: true, samples: [sample] }]);
  });

  it('says what it assumed', async () => {
    const { assumptions, warnings } = await read('name,tick,x_cm,y_cm\na,1,0,0\na,2,0,0\n');
    expect(assumptions).toEqual([
      'time from "tick" in ticks at 40 a second; players from "name"',
      'x, y from "x_cm", "y_cm" in cm (2D)',
    ]);
    expect(warnings).toEqual([expect.stringMatching(/40 a second were assumed.*--tick-rate/)]);
  });

  it.for([
    ['outdoor_forward_5.txt', 8800],
    ['indoor_forward_5.txt', 9650],
    ['indoor_forward_6.txt', 15_100],
    ['outdoor_45_1.txt', 10_000],
    ['V1_02_medium.csv', 16_702],
    ['V1_01_easy.txt', 2895],
    ['freiburg1_xyz-groundtruth.txt', 3000],
    ['fr2_desk_groundtruth.txt', 20_957, 1],
    ['georeferenced.tum', 1000],
    ['circle_fast.txt', 7852],
  ])('reads the flight %s', async ([file, rows, repeats = 0], context) => {
    const { tracks, warnings } = await readPath(outsideData(context, 'flights', file));
    expect(tracks.map(({ samples }) => samples.length)).toEqual([rows - repeats]);
    expect(warnings).toHaveLength(repeats);
    const hertz = rows / tracks[0].samples.at(-1)[0];
    expect(hertz > 0.7 && hertz < 501).toBe(true);
  });
});

describe('options', () => {
  const text = csv('who,when,a,b,c', (t, x, y, z) => ['ann', t * 1e3, x * 100, y * 100, z * 100]);

  it.each([
    [{ columns: 't=when:ms,x=3:cm,y=B,z=c,id=who' }],
    [{ columns: 'id,t,x,y,z', lengthUnit: 'cm' }],
    [{ columns: 'when,a,b,c,who', lengthUnit: 'cm', timeUnit: 'ms' }],
    [{ columns: 'id,t,x,y,z', lengthUnit: 'cm', tickRate: 1000 }],
  ])('follows %j', async (options) => {
    const { tracks } = await read(text, options);
    expect(tracks.map(({ id, samples }) => [id, rounded(samples)])).toEqual([['ann', PATH]]);
  });

  it('takes the fourth of four headings for the player if it holds names', async () => {
    const { tracks } = await read(text, { columns: 'when,a,b,who' });
    expect(tracks).toMatchObject([{ id: 'ann', flat: true }]);
  });

  it.each([
    ['w=1', /"w" is not one of t, x, y, z, id/],
    ['t=1,t=2', /given twice/],
    ['x=a:ms', /"ms" is not a unit for x/],
    ['t=0', /number from 1/],
    ['t,_,x', /needs t, x, and y or z/],
    ['t=1,x', /does not name columns/],
  ])('finds the fault in %s', (columns, fault) => expect(checkColumns(columns)).toMatch(fault));

  it('names an option as the caller does', async () => {
    const message = await refusal(text, { optionName: (option) => `tracks.${option}` });
    expect(message).toMatch(/the columns are "who", "when".*tracks\.columns t=NAME/);
  });

  it('refuses an unknown encoding', async () => {
    expect(await refusal(text, { encoding: 'klingon' })).toMatch(/"klingon" is not an encoding/);
  });

  it('stops at a signal', async () => {
    const stop = new AbortController();
    let count = 0;
    const path = scratchFile('a.csv', `t_ms,x,y\n${lines(50_000, (i) => `${i},0,0`)}`);
    await readTracks(path, { signal: stop.signal }, () => ({ add: () => (count++, stop.abort()) }));
    expect(count > 0 && count < 50_000).toBe(true);
  });
});

describe('files as people save them', () => {
  // Several blocks long, so that every form also meets a block's end.
  const ROWS = 5000;
  const sampleAt = (i) => [(i >> 1) / 40, 1200 + i / 8, (i % 2) * 9 - 0.5, 3];
  const clean = `player,t,x,y,z\n${lines(ROWS, (i) => [['José', 'Josè'][i % 2], ...sampleAt(i)])}`;
  const european = clean.replaceAll(',', ';').replaceAll('.', ',');
  const FORMS = [
    ['written', clean],
    ['semicolons and decimal commas', european],
    ['sep=;', `sep=;\n${european}`],
    ['points between thousands', european.replace(/;1(\d{3})/g, ';1.$1')],
    ['spaces between thousands', european.replace(/;1(\d{3})/g, ';1\u202f$1')],
    ['commas between thousands', clean.replace(/,1(\d{3}[.\d]*)/g, ',"1,$1"')],
    ['tabs', clean.replaceAll(',', '\t')],
    ['spaces', clean.replaceAll(',', '  ')],
    ['padding', clean.replaceAll(',', ' , ')],
    ['a byte order mark', `\ufeff${clean}`],
    ['UTF-16', Buffer.from(`\ufeff${clean}`, 'utf16le')],
    ['big-endian UTF-16', Buffer.from(`\ufeff${clean}`, 'utf16le').swap16()],
    ['Windows-1252', Buffer.from(clean, 'latin1'), { encoding: 'windows-1252' }],
    ['UTF-16 with no mark', Buffer.from(clean, 'utf16le'), { encoding: 'utf-16le' }],
    [
      'a title in Windows-1252',
      Buffer.concat([Buffer.from('Café\n', 'latin1'), Buffer.from(clean)]),
    ],
    ['CRLF and blank rows', clean.replaceAll('\n', '\r\n,,,,\r\n\r\n')],
    ['CR', clean.replaceAll('\n', '\r')],
    ['capitals', clean.replace(/.*/, (heading) => heading.toUpperCase())],
    ['title rows', `Match log,,,,\nExported,2024,3,1,\n\n${clean}`],
    ['quotes', clean.replace(/[^,\n]+/g, '"$&"')],
    ['notes of two lines', clean.replaceAll('\n', ',"a, ""b""\nc"\n').replace(/"a.*\nc"/, 'note')],
    ['repeated headings', clean.replace(/^José,\d+,/gm, 'player,t,x,y,z\n$&')],
    ['comments', clean.replace(/^José,\d+,/gm, '# a, b, c, d, e\n$&')],
    ['a row of totals', `${clean}Total,99999,1,2,3\n`],
    ['no last line end', clean.trimEnd()],
  ];

  it.each(FORMS)('reads %s', async (_, content, options?) => {
    const { tracks } = await read(content, options);
    const expected = ['José', 'Josè'].map((id, player) => ({
      id,
      flat: false,
      samples: Array.from({ length: ROWS / 2 }, (_, i) => sampleAt(2 * i + player)),
    }));
    expect(JSON.stringify(tracks)).toBe(JSON.stringify(expected));
  });

  it.each(FORMS.filter(([, content]) => typeof content === 'string'))(
    'gives the line of a fault in %s',
    async (_, text) => {
      const at = text.lastIndexOf('800');
      const line = text.slice(0, at).split(/\r\n?|\n/).length;
      expect(await refusal(`${text.slice(0, at)}?${text.slice(at)}`)).toContain(`a.csv:${line}:`);
    },
  );

  it('does not take spaces between thousands for separators', async () => {
    const { tracks } = await read(
      `#t_ms;x;y;z\n${lines(3, (i) => `1 403 715 524 10${i};1,5;2;3`)}`,
    );
    expect(tracks[0].samples[2]).toEqual([0.002, 1.5, 2, 3]);
  });

  it.each([';', '\t'])('warns where %j leaves 1.250 in doubt', async (separator) => {
    const { warnings } = await read('t_ms,x,y\n0,1.250,3\n25,1.260,3\n'.replaceAll(',', separator));
    expect(warnings).toEqual([expect.stringMatching(/"1.250" may mark decimals or thousands/)]);
  });
});

describe('a cut-off last line', () => {
  it.each([
    ['CSV', 't,x,y\n', (i) => `${i / 40},1.5,${(120 + i / 7).toFixed(4)}`],
    ['whole numbers', 't,x,y\n', (i) => `${i / 40},1,${12_000 + i}`],
    ['quoted', 't,x,y\n', (i) => `"${i / 40}","1","${12_000 + i}"`],
    ['TUM', '', (i) => `${i / 40} 1.5 2.5 ${(120 + i / 7).toFixed(4)}`],
    ['the player last', 't,x,y,player\n', (i) => `${i / 40},1,2,p12`],
    ['JSON', '', (i) => JSON.stringify({ t: i / 40, pos: { x: 1, y: 120 + i } })],
  ])('is left out of %s wherever it is cut', async (_, heading, row) => {
    const above = heading + lines(9, row);
    for (let length = 1; length <= row(9).length; length++) {
      const cut = row(9).slice(0, length);
      const { tracks, warnings } = await read(above + cut);
      const whole = length === row(9).length;
      expect(
        tracks.map(({ samples }) => samples.length),
        cut,
      ).toEqual([whole ? 10 : 9]);
      const warning = expect.stringContaining(`:${heading ? 11 : 10}: the last line is cut off`);
      if (cut !== '"') expect(warnings, cut).toEqual(whole ? [] : [warning]);
    }
  });
});

describe('players', () => {
  const twoPlayers = (i, late = 0) => `${i / 80},${i >= late ? (i % 2) * 50 : 0},${i / 100}`;

  it('starts each at its own time, and keeps long ids apart', async () => {
    const record = (i) => `{"steamId":7656119800000000${i >> 1},"t":${i / 4},"x":${i},"y":0}`;
    const { tracks } = await read(lines(4, record));
    expect(tracks.map(({ id, samples }) => [id, samples[1]])).toEqual([
      ['76561198000000000', [0.25, 1, 0, 0]],
      ['76561198000000001', [0.25, 3, 0, 0]],
    ]);
  });

  it.each([
    ['negative', (id) => `"player":-${id}`, '-'],
    ['nested', (id) => `"player": { "id" : ${id} }`, ''],
    ['in a list', (id) => `"who":[1,2,3,${id}]`, '', 'id=who.3'],
    ['with a point', (id) => `"player":${id}.0`, ''],
    ['after a backslash', (id) => `"dir\\\\":${id}`, '', 'id=1'],
    ['in text', (id) => `"player":"a\\":${id},"`, 'a":', undefined, ','],
  ])('keeps long ids apart that are %s', async (_, key, before, columns?, after = '') => {
    const ids = ['8446744073709551000', '8446744073709551001'];
    const text = lines(4, (i) => `{${key(ids[i % 2])},"t":${i / 80},"x":0,"y":0}`);
    const { tracks } = await read(text, { columns });
    expect(tracks.map(({ id }) => id)).toEqual(ids.map((id) => before + id + after));
  });

  it.each([undefined, null, true, {}, { id: 1 }, [[1, 2, 3, 4]]])(
    'refuses a player of %j',
    async (player) => {
      const record = (i) => ({ player: i === 10 ? player : 'null', t: i / 20, x: 0, y: 0 });
      const text = lines(20, (i) => JSON.stringify(record(i)));
      expect(await refusal(text)).toMatch(/:11:1: "player" is empty.*every row needs its player/);
      expect((await read(text, { columns: 'id=none' })).tracks).toHaveLength(1);
    },
  );

  it.each([
    [null, /:1:1: "player" is empty/],
    [undefined, /:301:1: "player" is missing from the first records/],
  ])('refuses a player who is %j in all the first records', async (early, message) => {
    const record = (i) => ({ player: i < 300 ? early : 'ann', t: i / 20, x: 0, y: 0 });
    expect(await refusal(lines(301, (i) => JSON.stringify(record(i))))).toMatch(message);
  });

  it.each(['t', 'x', 'y', 'z'])('refuses a %s that is null or no number', async (key) => {
    for (const value of [null, true, [], {}]) {
      const record = (i) => ({ t: i / 20, x: 0, y: 0, z: 0, ...(i === 2 && { [key]: value }) });
      expect(await refusal(lines(5, (i) => JSON.stringify(record(i))))).toMatch(
        new RegExp(`:3:1: .* in "${key}" is not a number`),
      );
    }
  });

  it('tells an id of 3,000 players from a row number', async () => {
    const { tracks } = await read(
      `id,t,x,y\n${lines(9000, (i) => `${i % 3000},${Math.floor(i / 3000) / 40},0,0`)}`,
    );
    expect(tracks).toHaveLength(3000);
  });

  it.each([
    ['on one clock', lines(20, (i) => `w${i % 2},${(i >> 1) / 40},${(i % 2) * 50},0`)],
    ['on their own clocks', lines(20, (i) => `w${i % 2},${twoPlayers(i)}`)],
    [
      'of whom one comes late',
      lines(20_000, (i) => `${i >= 15_000 ? i % 2 : 0},${twoPlayers(i, 15_000)}`),
    ],
  ])('never joins those %s whose column it does not know', async (_, rows) => {
    expect(await refusal(`who,t,x,y\n${rows}`)).toMatch(/"who" tells apart; give --columns id=1/);
    expect((await read(`who,t,x,y\n${rows}`, { columns: 'id=1' })).tracks).toHaveLength(2);
  });

  it('warns of a jump where an unknown column changes', async () => {
    const rows = lines(40, (i) => `${i < 20 ? 'a' : 'b'},${i / 40},${i < 20 ? 0 : 50},${i / 100}`);
    const { warnings } = await read(`who,t,x,y\n${rows}`);
    expect(warnings).toEqual([expect.stringMatching(/:22: .*"who".*--columns id=1/)]);
  });

  it('is not misled by a column of states', async () => {
    const { tracks, warnings } = await read(
      `state,t,x,y\n${lines(99, (i) => `s${i % 3},${i / 40},${i},0`)}`,
    );
    expect([tracks.length, warnings]).toEqual([1, []]);
  });

  it('keeps the first of a repeated stamp', async () => {
    const { tracks, warnings } = await read('0 0 0 0\n1 1 0 0\n1 1 0 0\n1 9 0 0\n2 2 0 0\n');
    expect(tracks[0].samples.map(([, x]) => x)).toEqual([0, 1, 2]);
    expect(warnings).toEqual([
      expect.stringMatching(/:3: 2 rows .* differs in 1, first on line 4/),
    ]);
  });
});

describe('refusals', () => {
  it.each([
    ['', /is empty/],
    [Buffer.from([0x89, 0x50, 0x4e, 0, 0, 1]), /not a text file/],
    [Buffer.from('t,x,y\n0,0,0\n', 'utf16le'), /if it is UTF-16, save it as UTF-8/],
    [Buffer.from('player,t,x,y\nJosé,0,0,0\n', 'latin1'), /:2:1: "Jos." is not in UTF-8/],
    [Buffer.from('t_µs,x,y\n0,0,0\n', 'latin1'), /:1:1: "t_.s" is not in UTF-8/],
    ['t,x,y\n', /no samples/],
    ['t,x,y\n0,NaN,0\n0.1,0,0\n', /:2:1: "NaN" in "x" is not a number/],
    ['0 NaN 0 0\n1 0 0 0\n2 0 0 0\n', /:1:1: "NaN" in column 2/],
    ['t,x,y\n0,0,0\n0.1,0,\n', /:3:1: "y" is empty/],
    ['t,x,y\n0,0,0\n0.1,0x1f,0\n', /:3:1: "0x1f"/],
    ['t,x,y\n0,0,0\n#N/A,0,0\n', /:3:1: "#N\/A"/],
    ['t,x,y\n0,0,0\n0.1,0,0\n0.2,0,NaN', /:4:1: "NaN"/],
    ['{"t":0,"x":0,"y":0}\n{"t":0.1,"x":null,"y":0}\n', /:2:1: "null" in "x"/],
    ['[\n{"t":0,"x":0,"y":0}\n]\n', /JSON array/],
    ['t,x,y\n0,0,0\n0.2,0,0\n0.1,0,0\n', /:4:1: time runs backwards, by 0.1 s from line 3/],
    ['t,x,y\n0,0,0\n0.1,0\n0.2,0,0,0\n0.3,0,0\n', /:3:1: this row has 2 columns/],
    ['t,x,y\n0,0,0\n0,1,5,0\n0.2,0,0\n', /:3:1: this row has 4 columns/],
    ['t,x,y,n\n0,0,0,a\n0.1,0,0,"a\n0.2,0,0,b\n', /:3:1: a quote/],
    ['t;x;y\n0,5;0,5;0\n0,6;1.5;0\n', /:3:1: "1.5".*comma for decimals/],
    ['t\tx\ty\n0\t1,250\t0\n25\t1,260\t0\n', /"1,250" may mark decimals or thousands/],
    ['# t x y z\n0 0 0 0\n# t z y x\n1 0 0 0\n', /:3:1: this heading differs/],
    ['t,lat,lon,alt\n0,59.1,10.2,3\n', /"lat" is an angle/],
    ['t,vx,vy,vz\n0,0,0,0\n', /no column was recognised as x/],
    ['t,x,z,height\n0,0,0,0\n', /"height" may be the third coordinate/],
    ['t,x,y,z_ft\n0,0,0,0\n', /"x" has no unit/],
    ['t,x [px],y [px]\n0,0,0\n', /unit of "x \[px\]"/],
    ['client_time,server_time,x,y\n0,0,0,0\n', /both "client_time" and "server_time"/],
    ['t,x,y\n0,0,0\n1000,0,0\n2000,0,0\n', /goes up by 1000 a sample.*--time-unit/],
    ['t,x,y\n1700000000,0,0\n1700000010,0,0\n', /goes up by 10 a sample/],
    ['0 0 0 0\n5000000 0 0 0\n10000000 0 0 0\n', /--time-unit/],
    ['time_ms,x,y\n0,0,0\n0.025,0,0\n', /0.000025 s apart/],
    ['t,x,y\n01/02/2024 10:00,0,0\n', /is not a time/],
    ['1,0,0,0,0\n', /no heading.*--columns/],
    [`t_s,x,y\n${lines(40, (i) => `${i >> 2},${i},0`)}`, /30 of 40 rows repeat.*too coarse/],
  ])('refuses file %#', async (text, message) => expect(await refusal(text)).toMatch(message));

  it('refuses what is past its limits', async () => {
    expect(await refusal('1'.repeat(2e6))).toMatch(/more than 1048576 bytes/);
    expect(await refusal(`player,t,x,y\n${lines(10_001, (i) => `${i},0,0,0`)}`)).toMatch(
      /:10002:1: .*more than 10000 players/,
    );
  });

  it('answers a damaged file with samples or with an InputError', async () => {
    const text = `id,t,x,y\n${lines(6, (i) => `p${i % 2},${(i >> 1) / 40},1.5,-${i}`)}`;
    const damage = fc.tuple(fc.nat(text.length), fc.nat(9), fc.constantFrom(...',;"\n #{.\t', ''));
    await fc.assert(
      fc.asyncProperty(fc.array(damage, { maxLength: 4 }), async (edits) => {
        const damaged = edits.reduce(
          (s, [at, n, put]) => s.slice(0, at) + put + s.slice(at + n),
          text,
        );
        const result = await read(damaged).catch((error) => error);
        if (result instanceof InputError) return;
        expect(result.tracks.flatMap(({ samples }) => samples.flat()).every(Number.isFinite)).toBe(
          true,
        );
      }),
      { seed: 1, numRuns: 150 },
    );
  });
});

it('takes stamps of 0, 2, 4 for seconds, and says so', async () => {
  const { tracks, warnings } = await read('t,x,y\n0,0,0\n2,1,0\n4,2,0\n');
  expect(tracks[0].samples.map(([seconds]) => seconds)).toEqual([0, 2, 4]);
  expect(warnings).toEqual([expect.stringMatching(/seconds were assumed.*--time-unit/)]);
});
