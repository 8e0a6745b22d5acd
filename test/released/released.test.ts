// Each folder here holds scenarios, and what the release of that commit wrote for them. They are never
// made again: a new release gets a new folder. In staged/ are proofs of what no bundled adversary does.
import { cpSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { Charter } from '../../embed/format-1/generated/messages.js';
import { checkFiles, loadKernel, loadScenario, runScenario, verifyProof } from '../../index.js';
import { ReplaySource } from '../../viewer/replay/source.js';
import { scrutineer } from '../support/cli.js';
import { scratch } from '../support/files.js';
import { convicted } from '../support/matches.js';

const [EARLIER, RELEASE] = ['test/released/a9b5194', 'test/released/257012e'];
const SHARED = { plain: 1, tracks: 1, flights: 3, surroundings: 4, sectors: 5, 'near-seats': 6 };
/** By release and run: the version of its charter. */
const CHARTERS = {
  [EARLIER]: { ...SHARED, 'timed-kernels': 2 },
  [RELEASE]: { ...SHARED, 'plug-in': 2, collisions: 4 },
};
const OFFENCES = [
  'bad-segment',
  'broken-chain',
  'double-vote',
  'equivocation',
  'false-update',
  'false-vote',
];

const kernels = [await loadKernel(join(RELEASE, 'speed-limit.js'))];
const textAt = (...path) => readFileSync(join(...path), 'utf8');
const jsonAt = (...path) => JSON.parse(textAt(...path));
const proofsIn = (...path) => readdirSync(join(...path)).map((file) => jsonAt(...path, file));
const versionOf = ({ charter }) => Charter.decode(Buffer.from(charter, 'base64')).version;
const play = (run) => runScenario(loadScenario(`${run}.yaml`));

/** The path of every field, with lists taken as one element. */
function fieldsOf(value, path = '') {
  if (value === null || typeof value !== 'object') return [path];
  const keyOf = (key) => (Array.isArray(value) ? '[]' : `.${key}`);
  const inner = Object.entries(value).flatMap(([key, item]) => fieldsOf(item, path + keyOf(key)));
  return [path, ...inner];
}

function expectAllFields(stored, today) {
  const known = new Set(fieldsOf(today));
  // An interval may be null, and so have no ends.
  const fields = fieldsOf(stored).map((field) => field.replace(/(\.intervals\.\w+)\[\]$/, '$1'));
  expect(fields.filter((field) => !known.has(field))).toEqual([]);
}

const runs = Object.entries(CHARTERS).flatMap(([release, versions]) =>
  Object.entries(versions).map(([name, version]) => [join(release, name), version]),
);

describe.each(runs)('%s', (run, version) => {
  it(`has proofs of charter ${version} that still hold`, () => {
    const proofs = proofsIn(run, 'proofs');
    expect(proofs).not.toEqual([]);
    for (const proof of proofs) {
      expect(versionOf(proof)).toBe(version);
      expect(verifyProof(proof, { kernels })).toMatchObject({ valid: true });
    }
  });

  it('still plays, and convicts the same peers', async () => {
    const { result } = await play(run);
    const stored = proofsIn(run, 'proofs').map(({ peer }) => peer);
    expect(new Set(convicted(result))).toEqual(new Set(stored));
  });
});

it.each(readdirSync(join(RELEASE, 'staged')))('every offence under %s still holds', (name) => {
  const proofs = [...proofsIn(RELEASE, name, 'proofs'), ...proofsIn(RELEASE, 'staged', name)];
  expect(new Set(proofs.map(({ offence }) => offence))).toEqual(new Set(OFFENCES));
  for (const proof of proofs) {
    expect(versionOf(proof)).toBe(CHARTERS[RELEASE][name]);
    expect(verifyProof(proof, { kernels })).toMatchObject({ valid: true });
    expect(verifyProof({ ...proof, peer: proof.peer + 1 }, { kernels }).valid).toBe(false);
  }
});

const recorded = [EARLIER, RELEASE].flatMap((release) =>
  ['plain', 'surroundings'].map((name) => join(release, name)),
);

describe.each(recorded)('the recorded run %s', (run) => {
  const stored = jsonAt(run, 'result.json');
  const jumper = stored.peers.findIndex(({ cheat }) => cheat === 'teleport');

  it('still replays, with its verdict explained', () => {
    const source = new ReplaySource(run);
    const standings = ({ peers }) => peers.map(({ standing }) => standing);
    expect(standings(source.state(source.newestTick))).toEqual(standings(stored));
    const { claimed, lawful, first_bad_tick } = source.explain(jumper).segment;
    expect(first_bad_tick).toBe(5);
    expect(claimed).not.toEqual(lawful);
    expect(source.proof(jumper)).toEqual(jsonAt(run, 'proofs', `peer-${jumper}.json`));
  });

  it('has flights that can still be checked', async () => {
    const { tracks } = await checkFiles([join(run, 'recording')]);
    const jumps = ({ cheat }) => (['teleport', 'fake-bounce'].includes(cheat) ? 0.5 : null);
    expect(tracks.map(({ first_violation_s }) => first_violation_s)).toEqual(
      stored.peers.map(jumps),
    );
  });

  it("has no field that today's result lacks", async () => {
    expectAllFields(stored, (await play(run)).result);
  });

  it('has a scenario that loads as it is', () => {
    expect(loadScenario(stored.scenario)).toMatchObject(stored.scenario);
  });
});

it.each(['starter.yaml', 'starter.json', 'starter.ini', 'resolved.json'])('%s loads', (name) => {
  const peers = { 'starter.ini': 200, 'resolved.json': 5 }[name] ?? 12;
  expect(loadScenario(join(RELEASE, name)).peers).toBe(peers);
});

describe("the release's commands, given again in its folders", () => {
  const cwd = join(scratch, 'released');
  cpSync(RELEASE, cwd, { recursive: true });
  const again = async (command) => {
    const { code, stdout, stderr } = await scrutineer(command.split(' '), { cwd });
    expect(code, stderr).toBe(0);
    return stdout;
  };

  it('keep the journal, pool none of its runs, and give every field of the sweep', async () => {
    await again('sweep small.yaml --vary referees.seats=1,3 --runs 2 --workers 1 --out sweep');
    const [before, after] = [RELEASE, cwd].map((root) => textAt(root, 'sweep/journal.jsonl'));
    expect(after.startsWith(before)).toBe(true);
    expect(after.slice(before.length).trim().split('\n')).toHaveLength(4);
    expectAllFields(jsonAt(RELEASE, 'sweep/sweep.json'), jsonAt(cwd, 'sweep/sweep.json'));
  });

  it('give every kind of event', async () => {
    await again('run plain.yaml --record --out plain');
    const [stored, today] = [RELEASE, cwd].map((root) =>
      textAt(root, 'plain/events.jsonl').trim().split('\n').map(JSON.parse),
    );
    expectAllFields(stored, today);
  });

  it('export the stored flights to the same table', async () => {
    await again('export generated --out exported.csv');
    expect(textAt(cwd, 'exported.csv')).toBe(textAt(RELEASE, 'exported.csv'));
    expect(await again('generate small.yaml --out generated')).toContain('4 clean and 1 cheating');
  });

  it('give every field of a check and a plan', async () => {
    await again('check line.csv --max-accel 20 --out check');
    expectAllFields(jsonAt(RELEASE, 'check/check.json'), jsonAt(cwd, 'check/check.json'));
    const plan = await again(
      'plan --peers 8 --colluders 25% --chance 90% --within 10s --runs 2 --json',
    );
    expectAllFields(jsonAt(RELEASE, 'plan.json'), JSON.parse(plan));
  });
});
