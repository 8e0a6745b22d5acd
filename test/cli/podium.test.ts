// podium.json: what `run --out` writes, and what `verify` and the library make of a changed one.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { verifyChains } from '../../embed/podium-file.js';
import { verifyPodium } from '../../index.js';
import { encodePacket } from '../../protocol/codec.js';
import { Segment } from '../../protocol/generated/wire.js';
import { encodePage } from '../../protocol/packet.js';
import { scrutineer } from '../support/cli.js';
import { scratch, scratchFile } from '../support/files.js';
import { run, scenarioOf } from '../support/matches.js';
import { plugInFile } from '../support/plug-ins.js';
import { jumpAt, table } from '../support/table.js';

const RACE = { peers: 5, duration: 8, game: { epoch: 0.2 }, referees: { sample_rate: 0 } };

async function written(name, scenario) {
  const out = join(scratch, name);
  const file = scratchFile(`${name}.json`, JSON.stringify(scenarioOf(scenario)));
  const { stdout } = await scrutineer(['run', file, '--json', '--out', out]);
  return { result: JSON.parse(stdout), path: join(out, 'podium.json') };
}

const { result, path } = await written('race', { ...RACE, cheaters: [{ cheat: 'hop', start: 7 }] });
const text = readFileSync(path, 'utf8');
const verify = (content, ...flags) =>
  scrutineer(['verify', scratchFile('changed.json', content), ...flags]);

function changed(change) {
  const file = JSON.parse(text);
  change(file);
  return file;
}

it('holds the podium of the result, without the cheater that claimed the most', async () => {
  const cheater = result.peers.findIndex(({ cheat }) => cheat);
  expect(result.peers[cheater].score).toBeGreaterThan(result.podium[0].score);
  expect(result.podium.map(({ peer }) => peer)).toHaveLength(3);
  expect(result.podium.map(({ peer }) => peer)).not.toContain(cheater);

  const { code, stdout } = await scrutineer(['verify', path, '--json']);
  const { valid, podium } = JSON.parse(stdout);
  expect([code, valid, podium]).toEqual([0, true, result.podium]);
  const [{ peer, score }] = podium;
  expect((await scrutineer(['verify', path])).stdout).toContain(
    `1. peer ${peer} with ${score}, ${result.peers[peer].id}`,
  );
  expect(verifyPodium(JSON.parse(text))).toEqual({ valid: true, file: JSON.parse(text) });
});

it('is checked together with the proofs', async () => {
  const { stdout } = await scrutineer(['verify', path, join(path, '../proofs'), '--json']);
  expect(JSON.parse(stdout)).toMatchObject({
    valid: true,
    podium: result.podium,
    convicts: [result.peers.find(({ cheat }) => cheat).id],
  });
});

it.each([
  [/place 2: peer \d did better than/, (file) => [file.podium.reverse(), file.chains.reverse()]],
  [/"podium.0.peer" is not what its evidence shows/, (file) => file.podium.reverse()],
  [/"podium.1.score" is not what/, (file) => file.podium[1].score++],
  [/"chains.0.id" is not what/, (file) => (file.chains[0].id = file.chains[1].id)],
  [/"match" is not what/, (file) => (file.match = '00')],
  [/its places, 3, is not that of its chains, 2/, (file) => file.chains.pop()],
  [/a place has been taken out/, (file) => [file.podium.shift(), file.chains.shift()]],
  [/holds no chain/, (file) => Object.assign(file, { podium: [], chains: [] })],
  [/place 2: peer \d has a place already/, (file) => (file.chains[1] = file.chains[0])],
  [/place 1: .* stops at epoch \d+, and it played to epoch 39/, (f) => f.chains[0].pages.pop()],
  [/place 3: its chain is empty/, (file) => (file.chains[2].pages = [])],
  [/stands where peer \d's for epoch 0 is due/, (file) => file.chains[0].pages.reverse()],
  [/place 1: .* stands where/, ({ chains }) => (chains[0].pages[1] = chains[1].pages[1])],
  [/page 1 of its chain is malformed/, (file) => (file.chains[0].pages[0] = 'AAAA')],
  [/"chains.0.pages.0" is missing or malformed/, (file) => (file.chains[0].pages[0] += '!')],
  [/"chains.0.pages.0" is missing/, (file) => (file.chains[0].pages = Array(500_000).fill(0))],
  [/"chains" is missing/, (file) => delete file.chains],
  [/"format" is missing or malformed/, (file) => (file.format = '1')],
  [/the charter/, (file) => (file.charter = file.charter.slice(0, 40))],
])('is refused once changed: %s', async (reason, change) => {
  const { code, stdout } = await verify(JSON.stringify(changed(change)), '--json');
  expect([code, JSON.parse(stdout)]).toMatchObject([
    1,
    { valid: false, podium: null, podiums: [{ reason: expect.stringMatching(reason) }] },
  ]);
});

it('is not vouched for by a proof in the same file', async () => {
  const cheater = result.peers.findIndex(({ cheat }) => cheat);
  const proof = JSON.parse(readFileSync(join(path, `../proofs/peer-${cheater}.json`), 'utf8'));
  const podium = [{ peer: cheater, score: 9 }];
  expect((await verify(JSON.stringify({ ...proof, format: 1, podium, chains: [] }))).code).toBe(1);
  expect((await verify(JSON.stringify({ ...proof, podium, chains: [] }))).code).toBe(2);
});

it('is refused for a false hash of updates, as peers refuse it', async () => {
  const { match, fly, sign } = await table({ duration: 1 });
  const [{ segment, fields }] = fly(0, 1);
  const falsely = Segment.encode({ ...segment.fields, updateRate: 10 });
  const page = encodePage([sign(0, { epoch: 0, segment: falsely, claim: fields })]);
  expect(verifyChains(match.charter, [[page]]).reason).toMatch(/signs other updates/);
});

it('is refused with any one byte of its evidence changed', () => {
  const flipped = (base64, share) => {
    const bytes = Buffer.from(base64, 'base64');
    bytes[Math.floor(share * bytes.length)] ^= 1;
    return bytes.toString('base64');
  };
  for (let share = 0; share < 1; share += 1 / 101) {
    const page = changed(({ chains: [{ pages }] }) => (pages[0] = flipped(pages[0], share)));
    const charter = changed((file) => (file.charter = flipped(file.charter, share)));
    expect([verifyPodium(page).valid, verifyPodium(charter).valid]).toEqual([false, false]);
  }
});

it.each([
  [/is cut short/, text.slice(0, text.length / 2)],
  [/podium has format 2.*upgrade/, JSON.stringify(changed((file) => (file.format = 2)))],
])('exits 2 for a file that cannot be read: %s', async (message, content) => {
  expect(await verify(content)).toMatchObject({ code: 2, stderr: expect.stringMatching(message) });
});

it.each([[null], [3], [[]], [{}]])('the library refuses %j, and does not throw', (json) => {
  expect(verifyPodium(json).valid).toBe(false);
});

describe('a chain that its own author has signed', async () => {
  const { match, fly } = await table({ duration: 3 });
  const verdictOn = (...pages) => verifyChains(match.charter, [pages]);
  const honest = fly(1, 3);

  it('passes if it is legal', () => {
    expect(verdictOn(encodePage(honest))).toMatchObject({ file: { podium: [{ peer: 1 }] } });
  });

  it('is refused for a jump', () => {
    expect(verdictOn(encodePage(fly(1, 3, jumpAt(50)))).reason).toMatch(
      /peer 1's segment for epoch 1 breaks the rules/,
    );
  });

  it('is refused if it leaves out the segment with the jump', () => {
    const spliced = [honest[0], honest[1], fly(1, 3, jumpAt(50))[2]];
    expect(verdictOn(encodePage(spliced)).reason).toMatch(/epoch 2 does not go on from/);
  });

  it('is refused if it gives headers without their segments', () => {
    const page = encodePacket({ page: { envelopes: honest.map((one) => one.excerpt()) } });
    expect(verdictOn(page).reason).toMatch(/epoch 0 is not what that peer signed/);
  });

  it('is refused for a score that it did not reach', () => {
    const { pose } = honest[2].fields;
    const boast = fly(1, 3, undefined, { 2: { claim: { pose, score: 9, scoreTick: 100 } } });
    expect(verdictOn(encodePage(boast)).reason).toMatch(/peer 1's segment for epoch 2/);
  });

  it('is refused in another match, and in pages of another size', async () => {
    const other = await table({ duration: 3, seed: 2 });
    expect(verifyChains(other.match.charter, [[encodePage(honest)]]).reason).toMatch(/signed/);
    expect(verdictOn(...honest.map((one) => encodePage([one]))).reason).toMatch(/page 1 of peer 1/);
  });

  it('is refused with padding', () => {
    const { file } = verdictOn(encodePage(honest));
    const padded = Buffer.concat([encodePage(honest), Buffer.from([0xf8, 0x07, 1])]);
    file.chains[0].pages[0] = padded.toString('base64');
    expect(verifyPodium(file).reason).toMatch(/prove nothing/);
  });
});

it.each([
  ['collisions', { physics: { collisions: true, bounds: [50, 50, 50] }, ships: { radius: 5 } }],
  ['sectors', { peers: 12, network: { sectors: 'on' } }],
  ['two processes', { peers: 4, duration: 2, network: { transport: 'libp2p', processes: 2 } }],
  ['no replay', { referees: { kernels: ['thrust', 'reach'] } }],
  ['a majority', { referees: { tally: 'majority' }, cheaters: [{ cheat: 'hop', start: 1 }] }],
])('verifies for a match with %s', async (_, changes) => {
  const { podiumFile, warnings, metrics } = await run({ peers: 6, duration: 4, ...changes });
  expect(warnings.join()).not.toContain('podium');
  expect(metrics.stolen_places).toBe(0);
  expect(verifyPodium(podiumFile).file.podium).toHaveLength(3);
});

it('a sweep tabulates the places that were stolen', async () => {
  const scenario = scenarioOf({
    peers: 3,
    duration: 2,
    cheaters: [{ cheat: 'snap-turn', start: 1 }],
  });
  const { stdout } = await scrutineer([
    'sweep',
    scratchFile('stolen.json', JSON.stringify(scenario)),
    ...'--set referees.kernels=[thrust] --vary referees.podium=0,3 --runs 2 --workers 1'.split(' '),
  ]);
  const rows = stdout.match(/^│.*/gm).map((row) => row.split('│').map((cell) => cell.trim()));
  const column = rows[0].indexOf('places stolen');
  expect(rows.map((row) => row[column])).toEqual(['places stolen', '–', '2']);
});

it('takes the plug-in that the match ran, and runs no other', async () => {
  const module = plugInFile();
  const referees = { kernels: ['replay', { module }] };
  const { path } = await written('plug-in', { peers: 3, duration: 2, referees });
  expect(await scrutineer(['verify', path])).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/"stride".*a podium holds no code/),
  });
  expect((await scrutineer(['verify', path, '--kernel', module])).code).toBe(0);
});

it.each([{ referees: { podium: 0 } }, { network: { signatures: 'modelled' } }])(
  "is not written with %j, and an earlier run's is removed",
  async (changes) => {
    const small = { peers: 3, duration: 1 };
    expect(existsSync((await written('twice', small)).path)).toBe(true);
    expect(existsSync((await written('twice', { ...small, ...changes })).path)).toBe(false);
  },
);
