// Scenarios as editors, word processors and other countries' keyboards leave them.
import { expect, it } from 'vitest';
import { parse } from 'yaml';
import { loadScenario } from '../../../sim/scenario/load.js';
import { scratchFile } from '../../support/files.js';

const YAML = `name: race
duration: 12.5 s
physics:
  gravity: [0, 0, -9.5]
  collisions: false
network:
  transport: virtual
  latency: 20 ms
  update_rate: off
cheaters:
  - cheat: teleport
    distance: 1500.5
    every: once
`;
const JSON_TEXT = JSON.stringify(parse(YAML), null, '\t');
const load = (content, set = []) => loadScenario(scratchFile('s.yaml', content), set);

it.each([
  ['UTF-16 and CRLF', Buffer.from(`\ufeff${YAML.replaceAll('\n', '\r\n')}`, 'utf16le')],
  ['a comment in Latin-1', Buffer.from(`# café\n${YAML}`, 'latin1')],
  ['capitals', YAML.toUpperCase().replace('RACE', 'race')],
  ['tabs', YAML.replaceAll('  ', '\t')],
  ['no-break spaces', YAML.replaceAll(' ', '\u00a0')],
  ['a decimal comma', YAML.replace('12.5', '12,5')],
  ['thousands points', YAML.replace('1500.5', '1.500,5')],
  ['thousands spaces', YAML.replace('1500.5', '1 500.5 m')],
  ['typeset signs', YAML.replace('-9', '−9').replace('20 ms', '２００００ µs')],
  ['no for false', YAML.replace('false', 'No')],
  ['curly quotes', YAML.replace(/race|virtual/g, '“$&”')],
  ['a code fence', `\`\`\`yaml\n${YAML}\`\`\`\n`],
  ['JSON with tabs and a comment', `// a race\n${JSON_TEXT}`],
  ['JSON with curly quotes', JSON_TEXT.replace(/"(.*?)"/g, '“$1”')],
  ['JSON with a schema', JSON_TEXT.replace('{', '{ "$schema": "./s.json",')],
])('reads the same with %s', (_, content) => {
  const { scenario, source } = load(content);
  expect([scenario, source.notes]).toEqual([load(YAML).scenario, []]);
});

it.each([
  ['duration: 1,500 s', /:1:11: .* could mark decimals or thousands; write 1.500 or 1500/],
  ['cheaters: [{ cheat: speed, factor: 1,5 }]', /a decimal needs a point/],
  ['physics: { gravity: [0, 0, -9,81] }', /a point for decimals/],
  ['ships: { engine_thrust: 5 mN }', /is not a force/],
  ['peers: 4\nPeers: 5', /:2:1: the key "peers" is given twice/],
  ['game:\n  epoch: 1\nships:\n\tradius: 1', /:4:1: this line is indented with a tab/],
  ['seed: 1\npeers:4', /:2:1: .*with a colon and a space/],
  ['peers = 4', /with a colon and a space/],
  ['peers: 4 // few', /a comment starts with #/],
  [Buffer.from('tracks: { max_accel: 9 m/s² }', 'latin1'), /save it as UTF-8/],
  ['seed: 1\n\0', /line 2 holds a NUL/],
])('names the cause in %j', (content, message) => expect(() => load(content)).toThrow(message));

it.each([
  ['', /is empty/],
  ['physics: { gravity: [0, -9,81] }', /line 1: "\[0, -9,81]" is read as 3 values/],
  [Buffer.from('name: café race', 'latin1'), /line 1: the file is not in UTF-8/],
])('reads %j, with a note', (content, note) => {
  expect(load(content).source.notes).toEqual([expect.stringMatching(note)]);
});

it("leaves a plug-in's options as they were written", () => {
  const text = `referees: { kernels: [{ Module: ${scratchFile('k.js', '')}, Options: { Zone: { R: 1 } } }] }`;
  const set = { flag: '--set', key: 'referees.kernels.0.options.Other', value: '{ X: 2 }' };
  expect(load(text, [set]).scenario.referees.kernels[0].options).toEqual({
    Zone: { R: 1 },
    Other: { X: 2 },
  });
});
