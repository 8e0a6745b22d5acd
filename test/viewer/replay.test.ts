// A replay must tell what the run's result tells.
import { cpSync, mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { truncateSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, it } from 'vitest';
import { verifyProof } from '../../embed/proof-file.js';
import { runScenario } from '../../sim/play/run.js';
import { writeReplay } from '../../viewer/replay/writer.js';
import { ReplaySource } from '../../viewer/replay/source.js';
import { pathsOfStepped } from '../../viewer/story/paths.js';
import { scrutineer } from '../support/cli.js';
import { scratch, scratchFile } from '../support/files.js';
import { convicted, scenarioOf } from '../support/matches.js';
import { jumpAt, table } from '../support/table.js';
import { startView } from '../support/viewing.js';

const SHORT = { peers: 8, duration: 3, game: { epoch: 0.5 } };
const TELEPORT = { cheat: 'teleport', distance: 20, start: 0.7, every: 'once' };
const LIES = { ...SHORT, cheaters: [TELEPORT], corrupt_referees: [{ count: 3, lie: 'acquit' }] };

let runs = 0;
async function recorded(scenario, options = {}) {
  const folder = join(scratch, `run-${runs++}`);
  const record = join(folder, 'recording');
  const run = await runScenario(scenarioOf(scenario), {
    record,
    replayWriter: writeReplay,
    ...options,
  });
  mkdirSync(join(folder, 'proofs'));
  for (const proof of run.proofs)
    writeFileSync(join(folder, 'proofs', `peer-${proof.peer}.json`), JSON.stringify(proof));
  const source = new ReplaySource(folder);
  const cheater = run.result.peers.findIndex(({ role }) => role === 'cheater');
  return { ...run, folder, source, cheater };
}

function expectSameEnd({ source, result }) {
  const shared = ({ id, standing, targets_reached }) => ({ id, standing, targets_reached });
  expect(source.state(source.newestTick).peers.map(shared)).toEqual(result.peers.map(shared));
  expect(source.truth().peers).toEqual(
    result.peers.map(({ role, cheat, lie }) => ({ role, cheat, lie })),
  );
  expect(source.podium()).toEqual(result.podium);
  expect(new Set(source.verdicts().map(({ peer }) => peer))).toEqual(new Set(convicted(result)));
}

const apart = (a, b) => Math.hypot(...a.map((value, axis) => value - b[axis]));
const gaps = ({ claimed, lawful }) => claimed.map((point, i) => apart(point, lawful[i]));

let lies;
beforeAll(async () => void (lies = await recorded(LIES)));

it('ends as the result does, and leaves the digest as it was', async () => {
  expectSameEnd(lies);
  expect(lies.result.digest).toBe((await runScenario(scenarioOf(LIES))).result.digest);
  const { source, cheater } = lies;
  const { tick } = source.explain(cheater);
  expect(source.state(tick - 1).peers[cheater]).toMatchObject({
    standing: 'clear',
    ejected: false,
  });
  expect(source.state(tick).peers[cheater]).toMatchObject({ standing: 'convicted', ejected: true });
  expect(
    source
      .marks()
      .filter(({ peer }) => peer === cheater)
      .slice(0, 2),
  ).toMatchObject([
    { kind: 'dispute', epoch: 1 },
    { kind: 'conviction', tick },
  ]);
  expect(verifyProof(source.proof(cheater))).toMatchObject({
    valid: true,
    file: { peer: cheater },
  });
});

it.each(['proof', 'majority'])('shows a jump, and who lied of it, by %s', async (tally) => {
  const { source, cheater, result } =
    tally === 'proof'
      ? lies
      : await recorded({
          ...LIES,
          corrupt_referees: [{ count: 2, lie: 'acquit' }],
          referees: { tally },
        });
  const { offence, segment } = source.explain(cheater);
  expect(offence).toBe(tally === 'proof' ? 'bad-segment' : null);
  // The jump is at tick 28, and checkpoints are ten ticks apart.
  expect(segment.strayed_tick).toBe(source.truth().deeds[0].tick);
  expect([segment.strayed_tick, segment.first_bad_tick]).toEqual([28, 30]);
  const bad = segment.strayed_tick - segment.first_tick;
  gaps(segment).forEach((gap, i) => expect(gap).toBeCloseTo(i < bad ? 0 : 20, 2));
  segment.claimed.forEach((point, i) =>
    expect(source.state(segment.first_tick + i).peers[cheater].position).toEqual(point),
  );

  for (const { peer, vote } of segment.committee) {
    const honest = result.peers[peer].role === 'honest';
    expect(vote).toMatchObject({ true: honest, outcome: honest ? 'violation' : 'clean' });
  }
  const liar = segment.committee.find(({ vote }) => !vote.true).peer;
  expect(source.explain(liar).segment).toEqual(segment);
});

it('draws the signed checkpoints, where the record is not of the segment in the proof', async () => {
  const { fly } = await table();
  const { movement } = fly(1, 1, jumpAt(15))[0].segment;
  const other = fly(1, 1)[0].segment.movement.batch;
  for (const paths of [pathsOfStepped(movement), pathsOfStepped(movement, other)]) {
    expect(paths.strays).toBeUndefined();
    expect(Math.max(...gaps(paths).slice(0, 11))).toBe(0);
    expect(gaps(paths)[40]).toBeCloseTo(1, 2);
  }
});

it('shows a jump in a segment that holds positions alone', async () => {
  const { source, cheater } = await recorded({ ...LIES, referees: { kernels: ['thrust'] } });
  const { segment } = source.explain(cheater);
  expect(segment.strayed_tick).toBeNull();
  const jump = source.truth().deeds[0].tick - segment.first_tick;
  gaps(segment).forEach((gap, i) => expect(gap).toBeCloseTo(i < jump ? 0 : 20, 2));
});

it('shows that a majority framed a peer, though no referee of it was honest', async () => {
  const { source, result } = await recorded({
    ...SHORT,
    referees: { tally: 'majority', seats: 1, hidden_seats: 0, penalty: 'none' },
    corrupt_referees: [{ count: 4, lie: 'frame', start: 1 }],
  });
  expect(result.metrics.false_convictions).toBeGreaterThan(0);
  for (const { peer } of source.verdicts()) {
    const { segment } = source.explain(peer);
    expect(segment).toMatchObject({ mover: peer, first_bad_tick: null, lawful: segment.claimed });
    expect(segment.committee).toMatchObject([{ vote: { outcome: 'violation', true: false } }]);
  }
});

it('explains a majority’s verdict by the votes that were counted, and not by all that were cast', async () => {
  const { source } = await recorded({
    peers: 14,
    duration: 2,
    referees: { tally: 'majority', sample_rate: 1, seats: 5, hidden_seats: 2 },
    corrupt_referees: [
      { count: 5, lie: 'frame' },
      { count: 4, lie: 'copy' },
    ],
  });
  const told = source.verdicts().map(({ peer }) => source.explain(peer));
  const votes = told.flatMap(({ segment }) => segment.committee.map(({ vote }) => vote));
  expect(votes.some((vote) => vote?.counted === false)).toBe(true);
  for (const { peer, detail, segment, has_proof } of told) {
    const counted = segment.committee.filter(({ vote }) => vote?.counted);
    const own = counted.find((member) => member.peer === peer)?.vote.outcome ?? 'clean';
    const against = counted.filter(({ vote }) => vote.outcome !== own).length;
    expect(2 * against).toBeGreaterThan(counted.length);
    expect(detail).toContain(`${against} of ${counted.length} referees`);
    expect(has_proof).toBe(false);
  }
});

it('offers a proof only where there is one', async () => {
  expect(lies.source.explain(lies.cheater).has_proof).toBe(true);
  const { source, cheater } = await recorded({ ...LIES, network: { signatures: 'modelled' } });
  expect(source.explain(cheater)).toMatchObject({ offence: 'bad-segment', has_proof: false });
});

it('finds a true vote true, though its referee was told to lie of others', async () => {
  const { source, cheater, result } = await recorded({
    ...SHORT,
    referees: { tally: 'majority', seats: 1, hidden_seats: 0 },
    cheaters: [{ ...TELEPORT, start: 1.7 }],
    corrupt_referees: [{ count: 6, lie: 'frame', start: 100 }],
  });
  const { strayed_tick, first_bad_tick, committee } = source.explain(cheater).segment;
  expect(result.peers[committee[0].peer].role).toBe('corrupt-referee');
  expect([strayed_tick, first_bad_tick]).toEqual([source.truth().deeds[0].tick, 70]);
  expect(committee).toMatchObject([{ vote: { first_bad_tick, true: true } }]);
});

it('gives frames that agree with the state, and stops an ejected ship', () => {
  const { source, cheater } = lies;
  const size = 1 + 12 * 8;
  const floats = source.frames(0, 3, 60);
  [0, 60, 120].forEach((tick, i) => {
    const frame = floats.subarray(i * size);
    expect(frame[0]).toBe(tick);
    for (const { index, position, orientation, ejected } of source.state(tick).peers) {
      const ship = [...frame.subarray(1 + 12 * index, 13 + 12 * index)];
      expect(ship.slice(0, 7)).toEqual([...position, ...orientation].map(Math.fround));
      if (!ejected || index === cheater) expect(ship[11]).toBe(Number(!ejected));
    }
  });
});

it('takes the lawful path from the wells, and not from a push that was made up', async () => {
  const { source, cheater } = await recorded({
    ...SHORT,
    physics: { wells: [{ position: [0, 0, 0], radius: 50, gravity: 10 }] },
    cheaters: [{ cheat: 'fake-bounce', start: 0.7 }],
    corrupt_referees: [{ count: 1, lie: 'frame' }],
  });
  expect(source.info.bodies).toEqual([{ kind: 'well', radius: 50 }]);
  expect(gaps(source.explain(cheater).segment).at(-1)).toBeGreaterThan(0.1);
  const framed = source.verdicts().find(({ offence }) => offence === 'false-vote');
  expect(Math.max(...gaps(source.explain(framed.peer).segment))).toBe(0);
});

it.each(['off', 'on'])(
  'suspects a peer for as long as it is away, with sectors %j',
  async (sectors) => {
    const faults = [
      { fault: 'partition', count: 1, start: 0.6, duration: 3 },
      { fault: 'crash', count: 1, start: 1.1, duration: 100 },
    ];
    const run = await recorded({
      ...SHORT,
      duration: 7,
      network: { faults, sectors, signatures: 'modelled' },
    });
    expectSameEnd(run);
    const suspectedAt = (tick) =>
      run.source
        .state(tick)
        .peers.flatMap(({ index, standing }) =>
          standing === 'clear' ? [] : run.result.peers[index].faults,
        )
        .sort();
    expect(suspectedAt(20)).toEqual([]);
    expect(suspectedAt(140)).toEqual(['crash', 'partition']);
    expect(suspectedAt(280)).toEqual(['crash']);
  },
);

it('replays what was played of an interrupted run', async () => {
  const stop = new AbortController();
  const onProgress = (_, share) => share > 0.005 && stop.abort();
  const { source, result } = await recorded(
    { ...SHORT, duration: 600 },
    { signal: stop.signal, onProgress },
  );
  expect(result.interrupted).toBe(true);
  expect(source.info.end_tick).toBeLessThan(600 * 40);
  expect(source.state(source.newestTick).peers).toHaveLength(8);
});

describe('a damaged folder', () => {
  function damage(harm) {
    const folder = join(scratch, `damaged-${runs++}`);
    cpSync(lies.folder, folder, { recursive: true });
    const flight = join(folder, 'recording', 'cheat', `peer-${lies.cheater}.flight`);
    harm({ folder, flight, replay: join(folder, 'recording', 'replay.json') });
    return folder;
  }
  const edit =
    (change) =>
    ({ replay }) =>
      writeFileSync(replay, JSON.stringify({ ...JSON.parse(readFileSync(replay)), ...change }));
  const otherFlight = ({ folder, flight }) =>
    cpSync(join(folder, 'recording', 'clean', `peer-${(lies.cheater + 1) % 8}.flight`), flight);

  it.each([
    [/no such folder/, ({ folder }) => rmSync(folder, { recursive: true })],
    [/holds no recording/, ({ folder }) => rmSync(join(folder, 'recording'), { recursive: true })],
    [/holds flights, but no replay\.json/, ({ replay }) => rmSync(replay)],
    [/replay\.json: .*damaged: it is not JSON/, ({ replay }) => truncateSync(replay, 99)],
    [/format 3.*upgrade/, edit({ format: 3 })],
    [/marks is malformed/, edit({ marks: 3 })],
    [/do not agree/, edit({ marks: [{ kind: 'conviction', tick: 0, peer: 8 }] })],
    [/do not agree/, edit({ podium: [{ peer: 8, score: 1 }] })],
    [/charter is malformed/, edit({ charter: '/w==' })],
    [/damaged: the charter has version 0/, edit({ charter: '' })],
    [/\.flight is missing/, ({ flight }) => rmSync(flight)],
    [/its end is cut off/, ({ flight }) => truncateSync(flight, 99)],
    [/not the flight that this run recorded/, otherFlight],
  ])('is refused: %s', (message, harm) => {
    expect(() => new ReplaySource(damage(harm))).toThrow(
      expect.objectContaining({ name: 'InputError', message: expect.stringMatching(message) }),
    );
  });

  it('opens without reading the samples, and tells of a changed one when it is asked for', () => {
    const source = new ReplaySource(
      damage(({ flight }) => writeFileSync(flight, readFileSync(flight).fill(7, 20, 24))),
    );
    expect(() => source.state(0)).toThrow(/samples 0 to \d+ have changed/);
  });

  it.each(['{ "private": 1 }', 'private'])('gives away no other file as a proof: %s', (text) => {
    const folder = damage(({ folder }) => {
      const proof = join(folder, 'proofs', `peer-${lies.cheater}.json`);
      rmSync(proof);
      symlinkSync(scratchFile('other.json', text), proof);
    });
    expect(() => new ReplaySource(folder).proof(lies.cheater)).toThrow(
      /not the proof that this run wrote/,
    );
  });
});

it('`view` serves until Ctrl-C, and refuses a port that is in use', async () => {
  const { url, stop } = await startView([lies.folder, '--port', '0']);
  const state = await (await fetch(`${url}api/state`)).json();
  expect(state).toEqual(JSON.parse(JSON.stringify(lies.source.state(lies.source.newestTick))));
  expect(await scrutineer(['view', lies.folder, '--port', new URL(url).port])).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/^--port: port \d+ is in use/),
  });
  expect(await stop()).toBe(0);
  await expect(fetch(url)).rejects.toThrow();
});
