import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { readLatencies } from '../../trace/latencies.js';
import { resample } from '../../trace/resample.js';
import { readTracks } from '../../trace/text/read.js';
import { outsideData, scratchFile } from '../support/files.js';

const SAVED_AS = [
  ['written', (text) => text],
  ['UTF-8 with a mark', (text) => `\ufeff${text}`],
  ['UTF-16', (text) => Buffer.from(`\ufeff${text}`, 'utf16le')],
  ['big-endian UTF-16', (text) => Buffer.from(`\ufeff${text}`, 'utf16le').swap16()],
  ['CRLF with blank rows', (text) => text.replaceAll('\n', '\r\n\r\n')],
];

describe('resampling', () => {
  const peak = (path, ticks) => {
    const thrust = (i) =>
      [0, 0, 9.81].map(
        (g, axis) =>
          (path[i][axis] - 2 * path[i - ticks][axis] + path[i - 2 * ticks][axis]) *
            (40 / ticks) ** 2 +
          g,
      );
    return path.reduce(
      (most, _, i) => (i < 2 * ticks ? most : Math.max(most, Math.hypot(...thrust(i)))),
      0,
    );
  };

  it('invents no acceleration, however the samples are spaced', () => {
    fc.assert(
      fc.property(
        fc.array(fc.integer({ min: 1, max: 3000 }), { minLength: 5, maxLength: 60 }),
        (gapsMs) => {
          const times = gapsMs.reduce((list, gap) => [...list, list.at(-1) + gap / 1000], [0]);
          const positions = times.map((t) => [3 * Math.sin(2 * t), 3 * Math.cos(2 * t) - 3, 0]);
          expect(peak(resample({ times, positions }, 40, 10_000), 1)).toBeLessThan(
            Math.hypot(12, 9.81) + 1e-6,
          );
        },
      ),
    );
  });

  it('stays on a densely recorded path', () => {
    const times = Array.from({ length: 1001 }, (_, i) => i / 500);
    const path = resample({ times, positions: times.map((t) => [5 * t * t, 0, 0]) }, 40, 10_000);
    expect(path).toHaveLength(81);
    expect(path[60][0]).toBeCloseTo(11.25, 4);
  });

  it.for([
    ['outdoor_forward_5.txt', 18.8],
    ['indoor_forward_6.txt', 24.1],
    ['V1_01_easy.txt', 11.7],
    ['fr2_desk_groundtruth.txt', 10.8],
    ['georeferenced.tum', 10.7],
  ])('keeps the peak of %s', async ([file, listed], context) => {
    const [times, positions] = [[], []];
    const add = (seconds, ...position) => times.push(seconds) && positions.push(position);
    await readTracks(outsideData(context, 'flights', file), {}, () => ({ add }));
    const path = resample({ times, positions }, 40, 100_000);
    expect(Math.abs(peak(path, 4) / listed - 1)).toBeLessThan(0.1);
  });
});

describe('a latency table', () => {
  const read = (content) => readLatencies(scratchFile('a.csv', content));
  const text = '# from/to,east,west\neast,0,12.5\nwest,13,1\n';

  it.each([
    ...SAVED_AS,
    ['semicolons and decimal commas', (csv) => csv.replaceAll(',', ';').replace('.', ',')],
    ['tabs', (csv) => csv.replaceAll(',', '\t')],
    ['a title row', (csv) => `Latencies,,\n,,\n${csv}`],
    ['quotes and units', (csv) => csv.replace('12.5', '"12.5 ms"')],
    ['units in the heading', (csv) => csv.replace('east,west', 'east (ms),west [ms]')],
    ['a row of units', (csv) => csv.replace('\n', '\n,ms,ms\n')],
    ['a wide title', (csv) => `,Europe,America\n${csv}`],
    ['an empty first column', (csv) => csv.replace(/^(?=.)/gm, ',')],
    ['the names in the last column', () => 'east,west,from\n0,12.5,east\n13,1,west'],
    ['a column of remarks', () => ',east,west,note\neast,0,12.5,fibre\nwest,13,1,'],
    ['a space before each quote', (csv) => csv.replace(/,([\w.]+)/g, ', "$1"')],
    ['full-width digits', (csv) => csv.replace('13', '１３')],
    ['a code fence', (csv) => `\`\`\`csv\n${csv}\`\`\``],
    ['rows in another order and case', () => ',east,west\nWEST,13,1\nEast,0,12.5'],
  ])('reads as %s', (_, save) => {
    expect(read(save(text))).toEqual({
      regions: ['east', 'west'],
      ms: [
        [0, 12.5],
        [13, 1],
      ],
    });
  });

  it.each([
    [text.replace('13', '-13'), /a\.csv:3:2: "-13" is not a latency/],
    [text.replace('13', ''), /:3:2: "" is not a latency/],
    [text.replace('west,13', 'north,13'), /:3:1: "north" is not a region/],
    [text.replace('west,13,1\n', ''), /:1:3: "west" has no row/],
    [text.replace('13,1', '13'), /:3:1: this row has 1 latencies/],
    [';a;b\na;0;1,234\nb;1;0', /"1,234" is not a latency/],
    [';a;b\na;0,5;1.234\nb;1;0', /:2:3: "1.234" is not a latency; .* decimals or thousands/],
    [text.replace('12.5', '12,5'), /:2:1: this row has 3 latencies.*decimal comma/],
    [text.replace('# from/to', 'delay (s)'), /:1:1: "delay \(s\)" names another unit/],
    [text.replace('\n', '\n,s,s\n'), /:2:1: this row names no region/],
    [`"two\nlines"\n${text.replace('13', 'x')}`, /:5:2: "x" is not a latency/],
    ['hello', /not a table/],
  ])('refuses %j', (csv, message) => expect(() => read(csv)).toThrow(message));

  it.each([
    [';a;b\na;0,5;1,234\nb;1.200,5;1\u00a0300', [0.5, 1.234, 1200.5, 1300]],
    [',a,b\na,0.5,1.234\nb,"1,200.5",0', [0.5, 1.234, 1200.5, 0]],
    [',1,2\n2,2,1\n1,1,2', [1, 2, 2, 1]],
    [',São,b\nSa\u0303o,1,2\nb,3,4', [1, 2, 3, 4]],
  ])('reads %j', (csv, ms) => expect(read(csv).ms.flat()).toEqual(ms));

  it('keeps the direction of measured latencies', (context) => {
    const { regions, ms } = readLatencies(outsideData(context, 'aws-latencies.csv'));
    expect(regions).toHaveLength(13);
    expect(ms[1][2]).not.toBe(ms[2][1]);
  });
});
