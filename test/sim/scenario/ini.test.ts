import { describe, expect, it } from 'vitest';
import { runScenario } from '../../../dist/index.js';
import { parseScenario } from '../../../sim/scenario/load.js';
import { parseVariation } from '../../../lab/sweep/axes.js';
import { gridOf } from '../../../lab/sweep/grid.js';
import { scrutineer } from '../../support/cli.js';
import { scratchFile } from '../../support/files.js';
import { bundled } from '../../support/matches.js';

const INI = `[simulator]
tick_duration_us = 20000
local_clients = 20
move_dir = gone
cheat_percentage = 30
[generator]
duration = 12
targets = 5
[physics]
gravity_y = -9.5
bounds_x = 500
collisions = 0
[object]
minimum_radius = 1.5
maximum_radius = 2
mass_density = 50
max_engine_thrust = 40000
max_bow_thrust = 9000
`;

function load(text, set = {}, file = 's.ini') {
  const overrides = Object.entries(set).map(([key, value]) => ({
    flag: `--set ${key}`,
    key,
    value: String(value),
  }));
  const { scenario, source } = parseScenario(text, file, overrides);
  return { ...scenario, notes: source.notes.join('\n') };
}
const changed = (key, value) => INI.replace(new RegExp(`(?<=${key} = ).*`), value);
const counts = ({ cheaters }) => cheaters.map(({ count }) => count);

it('gives every key its place in a scenario', () => {
  expect(load(INI)).toMatchObject({
    peers: 20,
    duration: 12,
    game: { tick_rate: 50, targets: 5 },
    physics: { gravity: [0, -9.5, 0], bounds: [500, 2000, 1000], collisions: false },
    ships: { radius: [1.5, 2], density: 50, engine_thrust: 40_000, bow_thrust: 9000 },
    network: { transport: 'libp2p' },
    cheaters: [
      { cheat: 'thrust-boost', thruster: 'main', count: 2, start: 0 },
      { cheat: 'thrust-boost', thruster: 'bow', count: 2 },
      { cheat: 'no-gravity', count: 1 },
      { cheat: 'fast-clock', count: 1 },
    ],
    notes: expect.stringMatching(/seconds.*as written.*whole size.*move_dir is not read.*dealt/s),
  });
});

it.each([
  ['tick_duration_us', 16667, { game: { tick_rate: 60 } }, 'rounded to a whole rate, 60'],
  ['local_clients', 1, { peers: 2 }, 'no referee'],
  ['local_clients', 129, { network: { transport: 'virtual' } }, 'network is virtual'],
  ['cheat_percentage', 100, { cheaters: [5, 5, 5, 4].map((count) => ({ count })) }, 'stays honest'],
  ['cheat_percentage', 0.3, { cheaters: Array(4).fill({ count: 0 }) }, 'rounds to no cheater'],
  ['max_engine_thrust', 9000, { ships: { engine_thrust: 9000 } }, 'cannot lift'],
])('says what it makes of %s = %d', (key, value, scenario, note) => {
  expect(load(changed(key, value))).toMatchObject({
    ...scenario,
    notes: expect.stringContaining(note),
  });
  expect(load(INI).notes).not.toContain(note);
});

it.each([
  ['capitals', (text) => text.toUpperCase().replace('GONE', 'gone')],
  ['quotes and comments', (text) => text.replace(/= (.*)/g, '= "$1" ; why').replace(/]/g, '] # a')],
  ['curly quotes', (text) => text.replace(/= (.*)/g, '= “$1”')],
  ['tabs and no-break spaces', (text) => text.replace(/^/gm, '\t').replaceAll(' ', '\u00a0')],
  ['decimal commas', (text) => text.replaceAll('.', ',')],
  ['units', (text) => text.replace('20000', '20 ms').replace('= 30', '= 30 %')],
])('reads the same with %s', (_, save) => expect(load(save(INI))).toEqual(load(INI)));

it('is known by its first line, whatever its name', () => {
  expect(load(`; a race\n\n${INI}`, {}, 's.conf')).toEqual(load(INI));
});

it.each([
  [INI.replace('targets', 'target'), 's.ini:8:1: unknown key "target"; did you mean "targets"?'],
  [INI.replace('[object]', '[objects]'), ':13:1: unknown section "objects"; did you mean "object"'],
  [INI.replace('[generator]\n', ''), ':6:1: duration belongs under [generator]'],
  [`${INI}mass_density = 5`, ':19:1: mass_density is set already, on line 16'],
  [INI.replace('targets =', 'targets:'), ':8:1: "targets: 5" is neither [section] nor key = value'],
  [INI.replace('[physics]', '[physics'), ':9:1: "[physics" is neither'],
  [INI.replace('collisions = 0', 'collisions ='), 'physics.collisions: "" is neither true nor'],
  [changed('targets', '5 // laps'), 'a comment starts with #'],
  [changed('targets', 0), ':8:11: generator.targets: 0 is out of range'],
  [changed('tick_duration_us', 25), 'from 4166 to 100000 us'],
  [changed('bounds_x', 5), ':11:12: physics.bounds_x: 5 is out of range'],
  [changed('maximum_radius', 1), ':15:18: object.maximum_radius: this is less than minimum_radius'],
  [changed('max_engine_thrust', '40,000'), 'could mark decimals or thousands'],
  [changed('max_engine_thrust', 4e7), ':17:21: object.max_engine_thrust: the engine would give'],
  [changed('local_clients', 200_000), ':3:17: simulator.local_clients:'],
])('refuses case %#', (text, message) => expect(() => load(text)).toThrow(message));

describe('--set', () => {
  it('takes the keys of both formats, and deals the cheats anew', () => {
    expect(counts(load(INI, { peers: 40 }))).toEqual([3, 3, 3, 3]);
    expect(counts(load(INI, { 'simulator.cheat_percentage': 5 }))).toEqual([1, 0, 0, 0]);
    expect(load(INI, { 'physics.gravity_z': 1, 'cheaters.3.factor': 4 })).toMatchObject({
      physics: { gravity: [0, -9.5, 1] },
      cheaters: [{}, {}, {}, { factor: 4 }],
    });
  });

  it('lets tracks decide who cheats', () => {
    const { cheaters, notes } = load(INI, { 'tracks.files.0': 'scenarios/data/figure-eight.txt' });
    expect([cheaters, notes]).toEqual([[], expect.stringContaining('is not used')]);
  });

  it.each([
    ['generator.target', '--set generator.target: unknown key "target"; did you mean "targets"?'],
    ['generator.targets', '--set generator.targets: generator.targets: 0 is out of range'],
  ])('is blamed for %s=0', (key, message) =>
    expect(() => load(INI, { [key]: 0 })).toThrow(message),
  );
});

it('is swept over its own keys, on the virtual network', () => {
  const axis = parseVariation('--vary', 'simulator.cheat_percentage', '0..40:20');
  const scenarios = gridOf(scratchFile('s.ini', INI), [], [axis]).points.map((p) => p.scenario);
  expect(scenarios.map((scenario) => counts(scenario)[0])).toEqual([0, 1, 2]);
  expect(scenarios[0].network.transport).toBe('virtual');
});

it('says on stderr what it assumed, and shows a scenario that loads as the same', async () => {
  const { stdout, stderr } = await scrutineer(['run', 'myrseth', '--show-config']);
  expect(stderr).toMatch(/^note: move_dir is not read/m);
  expect(parseScenario(stdout, 's.yaml').scenario).toEqual(bundled('myrseth'));
});

it('in the bundled one, honest ships fly the course and each cheat is convicted', async () => {
  const set = { peers: 10, 'simulator.cheat_percentage': 40, 'network.transport': 'virtual' };
  const { metrics, peers } = (await runScenario(bundled('myrseth', set))).result;
  expect(metrics).toMatchObject({ cheaters: 4, detection_rate: 1, false_convictions: 0 });
  for (const peer of peers.filter(({ role }) => role === 'honest'))
    expect(peer.targets_reached).toBeGreaterThanOrEqual(2);
});
