import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { checkExpectations } from '../../sim/score/expect.js';
import { bundledScenarios, loadScenario, parseScenario } from '../../sim/scenario/load.js';
import { scratch, scratchFile } from '../support/files.js';

const flags = (sets) =>
  sets.map((set) => ({ flag: `--set ${set}`, key: set.split('=')[0], value: set.split('=')[1] }));
const parse = (text, ...sets) => parseScenario(text, 's.yaml', flags(sets)).scenario;

it('fills in every default', () => {
  expect(parse('')).toMatchObject({
    format: 1,
    seed: 1,
    peers: 16,
    duration: 30,
    game: { tick_rate: 40, epoch: 1, targets: 10, course: 'shared' },
    physics: { gravity: [0, 0, -9.81], bounds: [2000, 2000, 1000], drag: 0 },
    network: { transport: 'libp2p', latency: 0, jitter: 0, loss: 0 },
    referees: {
      seats: 5,
      hidden_seats: 2,
      sample_rate: 0.5,
      tally: 'proof',
      penalty: 'eject',
      backend: 'auto',
    },
  });
  expect(parse('peers: 4').referees).toMatchObject({ seats: 3, hidden_seats: 0 });
});

it('reads units, shares and counts', () => {
  const scenario = parse(`
    duration: 2 min
    network: { latency: 40ms, loss: 35% }
    ships: { radius: [5cm, 0.002 km] }
    cheaters: [{ count: 25%, cheat: teleport }, { count: 0.125, cheat: speed }, { count: 1, cheat: drift }]`);
  expect(scenario).toMatchObject({
    duration: 120,
    network: { latency: 0.04, loss: 0.35 },
    ships: { radius: [0.05, 2] },
  });
  expect(scenario.cheaters.map(({ count }) => count)).toEqual([4, 2, 1]);
});

it.each(bundledScenarios())('%s, once resolved, loads again as itself', (name) => {
  const { scenario } = loadScenario(name);
  expect(parse(JSON.stringify(scenario))).toEqual(scenario);
});

it('finds files beside the scenario', () => {
  scratchFile('40ms.csv', 'from,a\na,40\n');
  expect(
    loadScenario(scratchFile('s.yaml', 'network: { latency: 40ms.csv }')).scenario.network.latency,
  ).toBe(join(scratch, '40ms.csv'));
});

it('--set reaches into lists, adds to them, and leaves an alias its own value', () => {
  const { cheaters } = parse(
    'cheaters: [&a { cheat: speed }, *a]',
    'cheaters.1.count=3',
    'cheaters.2.cheat=drift',
  );
  expect(cheaters).toMatchObject([{ count: 1 }, { count: 3 }, { cheat: 'drift' }]);
});

describe('refuses', () => {
  it.each([
    [
      'seed: 1\nreferees:\n  sampel_rate: 1',
      's.yaml:3:3: referees: unknown key "sampel_rate"; did you mean "sample_rate"?',
    ],
    ['Peer: 4', 's.yaml:1:1: unknown key "peer"; did you mean "peers"?'],
    [
      'cheaters:\n  - cheat: teleprot',
      's.yaml:2:12: cheaters.0.cheat: unknown cheat "teleprot"; did you mean "teleport"?',
    ],
    [
      'cheaters: [{ cheat: speed, distance: 3 }]',
      's.yaml:1:28: cheaters.0: unknown key "distance"',
    ],
    ['cheaters: [{ count: 2 }]', 'needs the key "cheat"'],
    ['cheaters: 3', 's.yaml:1:11: cheaters: this takes a list'],
    [
      'duration: 30 m',
      's.yaml:1:11: duration: "30 m" is not a time; give a number, bare or with s, ms, us, min, h',
    ],
    ['network: { latency: 40 kg }', '"40 kg" is not a time'],
    ['network: { latency: 40 }', 'it must be from 0 to 10 s (a bare number is in s)'],
    ['network: { latency: ./ }', 's.yaml:1:21: network.latency: '],
    ['network: { latency: gone.csv }', 's.yaml:1:21: network.latency: there is no file'],
    ['referees: { sample_rate: 50 }', 'from 0 to 1, or 0% to 100%'],
    ['peers: 4\nreferees: { seats: 4 }', 's.yaml:2:20: referees.seats: 4 seats need 5 peers'],
    ['peers: 7\nreferees: { hidden_seats: 2 }', 'room for at most 1'],
    ['peers: 2.5', '2.5 is not a whole number'],
    ['peers: .nan', 'NaN is not a number'],
    ['peers: 200', 'libp2p network takes at most 128 peers'],
    [
      'cheaters: [{ cheat: speed, count: 8 }]\ncorrupt_referees: [{ count: 8 }]',
      's.yaml:2:29: corrupt_referees.0.count: this makes 16 of 16',
    ],
    ['cheaters: [{ cheat: speed, stop: 1 s }]', 'must come after the start'],
    ['game: { epoch: 110 ms }', 'try 100 ms'],
    ['physics: { gravity: [0, -9.81] }', 'three values'],
    [
      'ships: { engine_thrust: [1 kN, 900 MN] }',
      's.yaml:1:25: ships.engine_thrust: the engine would give',
    ],
    [
      'expect: [detection_rat >= 1]',
      's.yaml:1:10: expect.0: unknown metric "detection_rat"; did you mean "detection_rate"?',
    ],
    ['expect: [central.cheaters == 1]', "not among this scenario's baselines"],
    ['expect: [cheaters = 1]', 'is not a comparison'],
    ['format: 2', 'reads scenario format 1'],
    ['peers: 4\npeers: 5', 's.yaml:2:1: this is not valid YAML'],
    ['just words', 'is not a set of keys'],
    ['a: &a [*a]', 'inside the value that it names'],
    [`a: ${'['.repeat(20)}${']'.repeat(20)}`, 'nested more than 16 deep'],
    [`a: ${'['.repeat(30_000)}`, 's.yaml:1:'],
    [
      `a: &a [${'1,'.repeat(9)}]\nb: &b [${'*a,'.repeat(9)}]\nc: &c [${'*b,'.repeat(9)}]\nd: [${'*c,'.repeat(9)}]`,
      'aliases cannot be expanded',
    ],
  ])('case %#', (text, message) => expect(() => parse(text)).toThrow(message));

  it.each([
    [
      'referees.seat=3',
      '--set referees.seat=3: referees: unknown key "seat"; did you mean "seats"?',
    ],
    ['referee.seats=3', '--set referee.seats=3: unknown key "referee"'],
    ['cheaters.4.count=1', '"4" is not in this list'],
    ['peers.x=1', 'is a single value'],
    ['__proto__.peers=3', 'unknown key "__proto__"'],
  ])('--set %s', (set, message) => expect(() => parse('peers: 8', set)).toThrow(message));

  it('a file that is too large, and a name that is nearly right', () => {
    expect(() => loadScenario(scratchFile('big.yaml', '#'.repeat(70_000)))).toThrow(
      /the most is 65536/,
    );
    expect(() => loadScenario('colusion')).toThrow(/did you mean "collusion"/);
  });
});

it('an expectation compares with numbers, units and other metrics, and null meets none', () => {
  const measured = {
    metrics: { detection_rate: 0.5, detection_p50_s: 3, liar_detection_rate: null },
    baselines: { central: { metrics: { detection_p50_s: 1 } } },
  };
  const verdicts = {
    'detection_rate >= 50%': true,
    'detection_rate > 0.5': false,
    'detection_p50_s < 2500 ms': false,
    'central.detection_p50_s < detection_p50_s': true,
    'liar_detection_rate <= 1': false,
    'liar_detection_rate != 1': false,
  };
  expect(
    checkExpectations(Object.keys(verdicts), ['central'], measured).map(({ met }) => met),
  ).toEqual(Object.values(verdicts));
});
