import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { asProcess, scrutineer } from '../support/cli.js';
import { scratch, scratchFile } from '../support/files.js';

const demo = ['run', 'demo', '--set', 'network.transport=virtual'];
const readJson = (...path) => JSON.parse(readFileSync(join(...path), 'utf8'));

it('prints who did what, and the peers beside the server', async () => {
  const { code, stdout } = await scrutineer(demo);
  expect(code).toBe(0);
  expect(stdout).toMatch(/ran on the simd backend/);
  expect(stdout).toMatch(/cheat: teleport +│ cheated at 3\.50 s +│ convicted \d\.\d\d s later/);
  expect(stdout).toMatch(/Cheaters convicted +│ +3 of 3 │ +3 of 3/);
  expect(stdout).toMatch(/^Podium: 1\. peer \d+ with \d+; 2\. .*\nPodium \(central server\): 1\./m);
  expect(stdout).toMatch(/Places won by cheating +│ +0 │ +0 │/);
  expect(stdout).toContain('One run gives no intervals');
  expect(stdout).not.toContain('\u001b');
});

describe('--out', async () => {
  const out = join(scratch, 'out');
  const { stdout } = await scrutineer([...demo, '--json', '--out', out]);
  const result = JSON.parse(stdout);
  const proofs = readdirSync(join(out, 'proofs')).map((name) => join(out, 'proofs', name));

  it('writes the result and the events', () => {
    expect(readJson(out, 'result.json')).toEqual(result);
    const events = readFileSync(join(out, 'events.jsonl'), 'utf8')
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
    expect(new Set(events.map(({ event }) => event))).toEqual(
      new Set(['cheat', 'lie', 'audit', 'vote', 'verdict']),
    );
  });

  it('writes a scenario that runs again to the same digest', async () => {
    const again = await scrutineer([
      'run',
      scratchFile('again.json', JSON.stringify(result.scenario)),
      '--json',
    ]);
    expect(JSON.parse(again.stdout).digest).toBe(result.digest);
  });

  it('writes a proof for each conviction, which verify accepts', async () => {
    const { code, stdout } = await scrutineer(['verify', ...proofs, '--json']);
    const convicts = result.peers
      .filter(({ standing }) => standing === 'convicted')
      .map(({ id }) => id);
    expect(code).toBe(0);
    expect(JSON.parse(stdout).valid).toBe(true);
    expect(JSON.parse(stdout).convicts.toSorted()).toEqual(convicts.toSorted());
    expect((await scrutineer(['verify', join(out, 'proofs')])).stdout).toMatch(
      /At [\d.]+ s peer \d+ is [\d.]+ m from where the signed controls take it/,
    );
  });

  it('verify exits 1 for a proof that was tampered with, and 2 for what is no proof', async () => {
    const proof = readJson(proofs[0]);
    const bytes = Buffer.from(proof.proof, 'base64');
    bytes[bytes.length - 9]++;
    const tampered = await scrutineer([
      'verify',
      scratchFile('p.json', JSON.stringify({ ...proof, proof: bytes.toString('base64') })),
      '--json',
    ]);
    expect([tampered.code, JSON.parse(tampered.stdout)]).toMatchObject([
      1,
      { valid: false, convicts: [] },
    ]);
    expect(await scrutineer(['verify', join(out, 'result.json')])).toMatchObject({
      code: 2,
      stderr: expect.stringMatching(/not a proof/),
    });
  });

  it("leaves none of an earlier run's proofs", async () => {
    await scrutineer(['run', 'framing-majority', '--out', out]);
    expect(readdirSync(join(out, 'proofs'))).toEqual([]);
  });
});

it('exits 1 when an expectation fails', async () => {
  const { code, stdout } = await scrutineer(['run', 'framing', '--set', 'referees.tally=majority']);
  expect(code).toBe(1);
  expect(stdout).toMatch(/FAILED +false_convictions == 0 \(it was [1-9]\)/);
});

it.each([
  ['a mistyped key', 'pears: 4', /^bad\.yaml:1:1: unknown key "pears"; did you mean "peers"\?\n$/],
  ['a wrong unit', 'duration: 3 km', /^bad\.yaml:1:11: duration: "3 km" is not a time.*\n$/],
  [
    'more seats than peers',
    'peers: 4\nreferees: { seats: 9 }',
    /^bad\.yaml:2:20: .*use at most 3\n$/,
  ],
])('exits 2 with one message for %s', async (_, text, message) => {
  scratchFile('bad.yaml', text);
  expect(await scrutineer(['run', 'bad.yaml', '--json'], { cwd: scratch })).toEqual({
    code: 2,
    stdout: '',
    stderr: expect.stringMatching(message),
  });
});

it.each([
  [['run']],
  [['run', 'demo', '--set', 'peers']],
  [['run', 'demo', '--seed', 'x']],
  [['run', 'demo', '--out', 'package.json']],
  [['bench', '--samples', '0']],
  [['rnu']],
])('exits 2 with no stack trace for %j', async (args) => {
  const { code, stderr } = await scrutineer(args);
  expect(code).toBe(2);
  expect(stderr).not.toMatch(/^\s+at /m);
});

it('gives its exit code and both streams to whoever starts it', async () => {
  const args = ['run', 'framing', '--set', 'duration=1 s', '--set', 'expect=[cheaters == 9]'];
  expect(await asProcess(args)).toEqual({
    code: 1,
    stdout: expect.stringMatching(/FAILED +cheaters == 9/),
    stderr: expect.stringContaining('Playing: peers'),
  });
});

it("keeps a scenario's name from driving the terminal", async () => {
  const { stdout } = await scrutineer([
    'run',
    'framing',
    '--set',
    'duration=1 s',
    '--set',
    'name="\\e[2Jx"',
  ]);
  expect(stdout).toMatch(/^\\u001b\[2Jx: 16 peers/);
});

it('--show-config prints a scenario that loads as the same', async () => {
  const { stdout } = await scrutineer(['run', 'tracks', '--seed', '7', '--show-config']);
  expect(stdout).toMatch(/^seed: 7$/m);
  expect(
    (await scrutineer(['run', scratchFile('shown.yaml', stdout), '--show-config'])).stdout,
  ).toBe(stdout);
});

it('doctor prints JSON', async () => {
  const doctor = JSON.parse((await scrutineer(['doctor', '--json'])).stdout);
  const working = doctor.backends
    .filter(({ available }) => available)
    .map(({ backend }) => backend);
  expect(working).toEqual(expect.arrayContaining(['js', 'simd']));
});
