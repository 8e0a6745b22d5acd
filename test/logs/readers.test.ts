import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { readLatencies } from '../../logs/latencies.js';
import { resample } from '../../games/sampled/resample.js';
import { readTracks } from '../../logs/text/read.js';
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
    expect(read(save(text))).toMatchObject({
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
    [text.replace('13', 'x').replace(/^(?=.)/gm, ','), /:3:3: "x" is not a latency/],
    [Buffer.from(`Delay in µs\n${text}`, 'latin1'), /names another unit/],
    ['hello', /not a table/],
  ])('refuses %j', (csv, message) => expect(() => read(csv)).toThrow(message));

  it.each([
    [';a;b\na;0,5;1,234\nb;1.200,5;1\u00a0300', [0.5, 1.234, 1200.5, 1300]],
    [',a,b\na,0.5,1.234\nb,"1,200.5",0', [0.5, 1.234, 1200.5, 0]],
    ['from/to,10,30\n10,,5\n30,6,', [0, 5, 6, 0]],
    [',1,2\n2,2,1\n1,1,2', [1, 2, 2, 1]],
    [',São,b\nSa\u0303o,1,2\nb,3,4', [1, 2, 3, 4]],
  ])('reads %j', (csv, ms) => expect(read(csv).ms.flat()).toEqual(ms));

  const SQUARE = '0\t200\t150\t300\n200\t0\t20\t30\n150\t20\t0\t10\n300\t30\t10\t0\n';

  it.each([
    ['alone', SQUARE, '1234'],
    ['below a title', `# measured in May\nOur sites\n${SQUARE}`, '1234'],
    ['in a margin', SQUARE.replace(/^(?=.)/gm, '\t'), '1234'],
    ['below a row of names', `a\tb\tc\td\n${SQUARE}`, 'abcd'],
  ])('loses no region of a square of numbers %s', (_, csv, names) => {
    const ms = SQUARE.trim()
      .split('\n')
      .map((line) => line.split('\t').map(Number));
    expect(read(csv)).toMatchObject({ regions: [...names], ms });
  });

  const PAIRS =
    'src,dst,ms\nOslo,Lima,210\nLima,Oslo,211\nOslo,Pune,150\nPune,Lima,331\nLima,Pune,330\n';
  const CITIES =
    'Average latency (ms),Oslo,Lima,Pune\nOslo,,210,150\nLima,211,,330\nPune,150,331,\n';

  it.each([
    ['a blank diagonal', CITIES, 1],
    ['dashes on its diagonal', CITIES.replace(/,(?=[,\n])/g, ',–'), 1],
    ['pairs, of which one has no way back', PAIRS, 1],
    ['pairs with other columns', PAIRS.replace(/^(?=.)/gm, '7,').replace('7', 'probe'), 1],
    ['round trips in its corner', CITIES.replace('Average latency', 'RTT'), 0.5],
    ['pings in its title', `Ping times\n${CITIES}`, 0.5],
    ['round trips in a comment', `# Measured round trips, ms\n${PAIRS}`, 0.5],
    ['pairs of round trips', PAIRS.replace('ms', 'avg_rtt_ms'), 0.5],
    ['a column that says RTT', PAIRS.replaceAll('\n', ',RTT\n').replace('RTT', 'Type'), 0.5],
    ['a remark on how often it was measured', `# Every 10 seconds, in US\n${CITIES}`, 1],
    ['one-way pairs, from pings', `# Half of each ping\n${PAIRS.replace('ms', 'oneWayMs')}`, 1],
  ])('reads a table with %s', (_, csv, share) => {
    const { regions, ms, kind } = read(csv);
    expect(regions).toEqual(['Oslo', 'Lima', 'Pune']);
    expect(ms.flat()).toEqual([0, 210, 150, 211, 0, 330, 150, 331, 0].map((one) => one * share));
    expect(kind).toBe(share === 1 ? 'one-way' : 'round-trip');
  });

  it.each([
    [SQUARE.replace('\t20\t0', '\tx\t0'), /:3:2: "x" is not a latency/],
    [`${SQUARE}measured in May\n`, /:1:1: this row may hold names or latencies/],
    [',20,30\n20,,10\n30,10,\n', /:1:1: this row may hold names or latencies/],
    [SQUARE.replace('0', 'n/a'), /:1:1: this row may hold names or latencies/],
    [SQUARE.replace('0', ''), /:1:1: this row may hold names or latencies/],
    ['from,to,probe,ms\na,b,7,\n', /no column below this heading holds latencies/],
    ['1,2,10\n1,3,20\n2,3,30\n', /:2:2: .* not the least in its row/],
    [PAIRS.replace('Oslo,Pune,150\n', ''), /no row joins "Oslo" and "Pune"/],
    [`${PAIRS}oslo,Lima,9\n`, /:7:1: this pair has a row already/],
    [PAIRS.replace('210', '210,5'), /:2:4: .* decimal comma/],
    [PAIRS.replace('ms', 'rtt_us'), /:1:3: "rtt_us" names another unit/],
    ['from,to,min_ms,max_ms\na,b,1,2\n', /any of "min_ms", "max_ms"/],
    [CITIES.replace('Average latency', 'RTT/2'), /set network.latency_kind/],
    [`One way, from pings\n${CITIES}`, /set network.latency_kind/],
    ...['0.5 * RTT', 'RTT x 0.5', 'not RTT', 'not one-way', 'OWD, from ping'].map((remark) => [
      `# ${remark}\n${CITIES}`,
      /set network.latency_kind/,
    ]),
    ['from,to,ms,type\na,b,1,RTT\nb,a,1,\n', /set network.latency_kind/],
    ...['RTT in microseconds', '# latency in seconds', 'Delay (µs)', '# unit: s'].flatMap((title) =>
      [SQUARE, CITIES, PAIRS].map((csv) => [`${title}\n${csv}`, /names another unit/]),
    ),
    ['from,to,latency,unit\na,b,1,us\n', /"us" names another unit/],
    [',a (s),b (s)\na (s),0,1\nb (s),1,0\n', /"a \(s\)" names another unit/],
    ['source,destination,min,avg,max,round\na,b,90,100,120,1\n', /any of "min", "avg", "max";/],
    ['from,to,value,spread_ms\na,b,100,3\n', /any of "value", "spread_ms"/],
    ['from,to,typical,max_ms\na,b,100,300\n', /any of "typical", "max_ms"/],
    ['from,to,jitter_ms\na,b,3\n', /no column below this heading holds latencies/],
  ])('does not guess at %j', (csv, message) => expect(() => read(csv)).toThrow(message));

  it.each(['jitter_ms', 'ping_count', 'round', 'rttStddev', 'loss'])(
    'does not take %s for the latency, and names the column that it reads',
    (other) => {
      const { ms, assumption } = read(`from,to,${other},avg\na,b,3,100\n`);
      expect(ms[0][1]).toBe(100);
      expect(assumption).toContain('from the column "avg"');
    },
  );

  it('halves columns that are each headed RTT', () => {
    expect(read(',A RTT,B RTT\nA RTT,0,100\nB RTT,100,0\n').ms[0][1]).toBe(50);
  });

  it('keeps the direction of measured latencies', (context) => {
    const { regions, ms } = readLatencies(outsideData(context, 'aws-latencies.csv'));
    expect(regions).toHaveLength(13);
    expect(ms[1][2]).not.toBe(ms[2][1]);
  });
});
