import { expect, it } from 'vitest';
import { asCsv, asMarkdown } from '../../report/sheet.js';
import { parseVariation } from '../../lab/sweep/axes.js';
import { gridOf } from '../../lab/sweep/grid.js';
import { scratchFile } from '../support/files.js';

const vary = (key, text) => parseVariation(`--vary ${key}=${text}`, key, text);

it.each([
  ['1,3, 5', ['1', '3', '5']],
  ['0..28:7', ['0', '7', '14', '21', '28']],
  ['1..3,10', ['1', '2', '3', '10']],
  ['0..10:4', ['0', '4', '8']],
  ['0.1..0.4:0.1', ['0.1', '0.2', '0.3', '0.4']],
  ['-0.3..0.1:0.1', ['-0.3', '-0.2', '-0.1', '0', '0.1']],
  ['10%..50%:20%', ['10%', '30%', '50%']],
  ['0..40 ms:20', ['0ms', '20ms', '40ms']],
  ['0/min..60/min:30/min', ['0/min', '30/min', '60/min']],
  ['[thrust],[thrust, replay]', ['[thrust]', '[thrust, replay]']],
  ['../a.csv,1/../2.csv', ['../a.csv', '1/../2.csv']],
  ['"a,b",c', ['"a,b"', 'c']],
])('reads %s', (text, labels) => expect(vary('key', text).labels).toEqual(labels));

it.each([
  ['', 'not values'],
  ['1,,2', 'not values'],
  ['[1', 'not values'],
  ['1,2,1', 'twice'],
  ['5..1', 'go up'],
  ['1..5:0', 'go up'],
  ['0.1..0.9', 'smaller step'],
  ['1s..500ms:1', 'one unit'],
  ['0..1e9', 'the most is 10000'],
])('refuses "%s"', (text, problem) => expect(() => vary('key', text)).toThrow(problem));

const plain = scratchFile('plain.yaml', 'cheaters: [{ cheat: teleport }]');

it('changes the last key fastest, and gives each value in SI units', () => {
  const { axes, points } = gridOf(
    plain,
    [],
    [vary('network.latency', '5ms,1s'), vary('referees.tally', 'proof,majority')],
  );
  expect(axes.map(({ numbers }) => numbers)).toEqual([[0.005, 1], null]);
  expect(points.map(({ scenario }) => [scenario.network.latency, scenario.referees.tally])).toEqual(
    [
      [0.005, 'proof'],
      [0.005, 'majority'],
      [1, 'proof'],
      [1, 'majority'],
    ],
  );
});

it('gives no number for a share that is another count at each size', () => {
  const { axes } = gridOf(plain, [], [vary('cheaters.0.count', '25%,50%'), vary('peers', '8,16')]);
  expect(axes.map(({ numbers }) => numbers)).toEqual([null, [8, 16]]);
});

it('goes on the virtual network unless the file or a flag says otherwise', () => {
  const transport = (...grid) =>
    gridOf(...grid).points.map(({ scenario }) => scenario.network.transport);
  const real = scratchFile('real.yaml', 'network: { transport: libp2p }');
  expect(transport(plain, [], [vary('peers', '200')])).toEqual(['virtual']);
  expect(transport(real, [], [])).toEqual(['libp2p']);
  expect(transport(plain, [], [vary('network.transport', 'libp2p,virtual')])).toEqual([
    'libp2p',
    'virtual',
  ]);
});

it('refuses a bad point before any is played, and names it', () => {
  expect(() => gridOf(plain, [], [vary('referees.seats', '5..20:5')])).toThrow(
    '--vary referees.seats=20: referees.seats: 20 seats need',
  );
  expect(() => gridOf(plain, [], [vary('referees.seets', '5')])).toThrow(/seets.*seats/);
  expect(() => gridOf(plain, [], [vary('peers', '8'), vary('peers', '9')])).toThrow('varied twice');
  expect(() => gridOf(plain, [], [vary('seed', '1..200'), vary('peers', '2..99')])).toThrow(
    '19600 points',
  );
});

it('keeps text as text in tables, and numbers as numbers', () => {
  const sheet = {
    columns: ['a_b', 'c'],
    rows: [
      ['=1+1', -2],
      ['-9.81', null],
      ['<b>|\n@', '-1+1'],
    ],
  };
  expect(asCsv(sheet)).toBe('a_b,c\n"\'=1+1",-2\n-9.81,\n"<b>|\n@","\'-1+1"\n');
  expect(asMarkdown(sheet)).toBe(
    '| a_b | c |\n| --- | --- |\n| =1+1 | -2 |\n| -9.81 |  |\n| \\<b\\>\\| @ | -1+1 |\n',
  );
});
