import { Ajv } from 'ajv';
import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { parse } from 'yaml';
import { CHEAT_NAMES } from '../../../sim/adversaries/cheats.js';
import { FAULT_NAMES } from '../../../sim/scenario/adversaries.js';
import { DESCRIPTIONS } from '../../../sim/scenario/descriptions.js';
import { jsonSchema } from '../../../sim/scenario/json-schema.js';
import { bundledFiles, loadScenario, parseScenario } from '../../../sim/scenario/load.js';

const schema = jsonSchema();
const validate = new Ajv({ allowUnionTypes: true }).compile(schema);
const errorsIn = (data) => (validate(JSON.parse(JSON.stringify(data))) ? [] : validate.errors);

/** Each key's path and form. */
function keysOf(form, path = []) {
  return [
    ...Object.entries(form.properties ?? {}).flatMap(([key, inner]) => [
      [[...path, key].join('.'), inner],
      ...keysOf(inner, [...path, key]),
    ]),
    ...[form.items ?? [], form.anyOf ?? [], form.oneOf ?? []]
      .flat()
      .flatMap((inner) => keysOf(inner, path)),
  ];
}

it.each([...bundledFiles()])('passes %s, as written and as resolved', (name, file) => {
  if (file.endsWith('.yaml')) expect(errorsIn(parse(readFileSync(file, 'utf8')))).toEqual([]);
  expect(errorsIn(loadScenario(name).scenario)).toEqual([]);
});

it('passes every cheat and fault with its defaults, and sections that are left empty', () => {
  const data = {
    $schema: './scrutineer.schema.json',
    peers: 64,
    game: null,
    physics: { collisions: true },
    expect: null,
    network: {
      update_rate: '10 Hz',
      sectors: 'on',
      faults: FAULT_NAMES.map((fault) => ({ fault })),
    },
    cheaters: CHEAT_NAMES.map((cheat) => ({ cheat })),
  };
  expect(errorsIn(data)).toEqual([]);
  expect(errorsIn(parseScenario(JSON.stringify(data), 's.json').scenario)).toEqual([]);
});

it.each([
  'peer: 4',
  'peers: 2.5',
  'duration: 30 m',
  'referees: { sample_rate: 50 }',
  'referees: { kernels: [thrusts] }',
  'referees: { budget: unlimted }',
  'network: { transport: virtaul }',
  'network: { latency: 40 mss }',
  'network: { faults: [{ fault: stall, offset: 1 }] }',
  'physics: { gravity: [0, -9.81] }',
  'ships: { radius: [1, 2, 3] }',
  'cheaters: [{ cheat: teleprot }]',
  'cheaters: [{ cheat: speed, distance: 3 }]',
  'cheaters: [{ count: 2 }]',
])('fails %s, as the loader does', (text) => {
  expect(errorsIn(parse(text))).not.toEqual([]);
  expect(() => parseScenario(text, 's.yaml')).toThrow(/s\.yaml:1:/);
});

it("passes a module's own cheats beside those that are built in", () => {
  const cheaters = [{ cheat: 'nitro' }, { cheat: 'delay', delay: '1 s' }];
  expect(errorsIn({ game: { module: 'kart.mjs' }, cheaters })).toEqual([]);
  expect(errorsIn({ game: { module: 'race' }, cheaters })).not.toEqual([]);
});

it('describes every key and says what it takes, and describes no other', () => {
  const keys = keysOf(schema);
  const isTyped = (form) => ['type', 'enum', 'const', 'anyOf'].some((word) => word in form);
  const lacking = keys.filter(([, form]) => !form.description || !isTyped(form));
  expect(lacking.map(([path]) => path)).toEqual([]);
  expect(keys.map(([path]) => path)).toEqual(expect.arrayContaining(Object.keys(DESCRIPTIONS)));
});

it('offers defaults and names', () => {
  expect(Object.fromEntries(keysOf(schema))).toMatchObject({
    peers: { default: 16 },
    'physics.gravity': { default: [0, 0, -9.81] },
    'network.transport': { enum: ['libp2p', 'virtual'], default: 'libp2p' },
  });
});
