import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { allowedFiles } from '../../../sim/scenario/allowed.js';
import { scenarioFromHost, withHashes } from '../../../sim/hosting/files.js';
import { latencyTable } from '../../../sim/scenario/latency.js';
import { scrutineer } from '../../support/cli.js';
import { outsideData, scratchFile } from '../../support/files.js';
import { run, scenarioOf } from '../../support/matches.js';

const table = (name, corner, ms) => scratchFile(name, `${corner},a,b\na,2,${ms}\nb,${ms},2\n`);
const configOf = (latency, ...set) =>
  scrutineer([
    ...['run', 'demo', '--show-config', '--json'],
    ...[`network.latency=${latency}`, ...set].flatMap((one) => ['--set', one]),
  ]);

it('plays round trips as their halves, whether the table or the scenario says so', async () => {
  const played = async (network) => (await run({ peers: 4, duration: 3, network })).metrics;
  const halves = await played({ latency: scratchFile('halves.csv', ',a,b\na,1,100\nb,100,1\n') });
  const [headed, bare] = [table('rtt.csv', 'RTT (ms)', 200), table('bare.csv', '', 200)];
  expect(await played({ latency: headed })).toEqual(halves);
  expect(await played({ latency: bare, latency_kind: 'round-trip' })).toEqual(halves);
  expect((await played({ latency: bare })).update_delay_p50_s).toBeGreaterThan(
    halves.update_delay_p50_s + 0.05,
  );
});

it.each([
  ['', [], 'one-way', /2 regions; .* as one-way, since the file does not say; .*latency_kind/],
  ['RTT', [], 'round-trip', /as round trips, and halved, as the file says/],
  ['RTT', ['network.latency_kind=one-way'], 'one-way', /though the file says round-trip/],
])('says what a table headed %j is taken for, with %j', async (corner, set, kind, note) => {
  const { stdout, stderr } = await configOf(table('said.csv', corner, 80), ...set);
  expect(JSON.parse(stdout).network.latency_kind).toBe(kind);
  expect(stderr).toMatch(note);
});

it('does not show the configuration of a table that cannot be played', async () => {
  expect(await configOf(table('bad.csv', '', 'soon'))).toMatchObject({
    code: 2,
    stdout: '',
    stderr: expect.stringMatching(/bad\.csv:2:3: "soon" is not a latency/),
  });
});

it('refuses to call one time a round trip', () => {
  expect(() => scenarioOf({ network: { latency_kind: 'round-trip' } })).toThrow(/for a table/);
});

it('sweeps over what a table holds', async () => {
  const keys = { peers: 4, duration: 3, network: { latency: table('swept.csv', '', 200) } };
  const { stdout } = await scrutineer([
    ...['sweep', scratchFile('swept.json', JSON.stringify(keys)), '--runs', '1', '--json'],
    ...['--vary', 'network.latency_kind=one-way,round-trip', '--workers', '1'],
  ]);
  const [whole, halved] = JSON.parse(stdout).points.map(
    ({ metrics }) => metrics.update_delay_p50_s,
  );
  expect(whole).toBeGreaterThan(halved + 0.05);
});

it('tells a joiner what the table holds', () => {
  const latency = table('hosted.csv', '', 200);
  const hosted = withHashes(scenarioOf({ network: { latency, latency_kind: 'round-trip' } }));
  const joined = scenarioFromHost(JSON.parse(JSON.stringify(hosted)), allowedFiles([latency]));
  expect(latencyTable(joined.network).ms[0]).toEqual([1, 100]);
});

it('halves measured round trips that do not say what they are', (context) => {
  const latency = outsideData(context, 'city-pings.csv');
  const first = readFileSync(latency, 'utf8').split('\n')[1].split(',').slice(1, 218).map(Number);
  const { network } = scenarioOf({ network: { latency, latency_kind: 'round-trip' } });
  expect(latencyTable(network).ms[0]).toEqual(first.map((ms) => ms / 2));
});
