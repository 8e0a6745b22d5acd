// Each folder here holds scenarios, and what the release of that commit wrote for them with
// `run --record --out`. They are never made again: a new release gets a new folder.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { checkFiles, loadScenario, runScenario, verifyProof } from '../../index.js';
import { Charter } from '../../protocol/generated/wire.js';
import { ReplaySource } from '../../viewer/replay/source.js';
import { convicted } from '../support/matches.js';

const RELEASE = 'test/released/a9b5194';
const CHARTERS = {
  plain: 1,
  tracks: 1,
  'timed-kernels': 2,
  flights: 3,
  surroundings: 4,
  sectors: 5,
  'near-seats': 6,
};

const jsonAt = (...path) => JSON.parse(readFileSync(join(RELEASE, ...path), 'utf8'));
const proofsOf = (name) =>
  readdirSync(join(RELEASE, name, 'proofs')).map((file) => jsonAt(name, 'proofs', file));
const play = (name) => runScenario(loadScenario(join(RELEASE, `${name}.yaml`)));

/** The path of every field, with lists taken as one element. */
function fieldsOf(value, path = '') {
  if (value === null || typeof value !== 'object') return [path];
  const keyOf = (key) => (Array.isArray(value) ? '[]' : `.${key}`);
  const inner = Object.entries(value).flatMap(([key, item]) => fieldsOf(item, path + keyOf(key)));
  return [path, ...inner];
}

describe.each(Object.entries(CHARTERS))('%s', (name, version) => {
  it(`has proofs of charter ${version} that still hold`, () => {
    const proofs = proofsOf(name);
    expect(proofs).not.toEqual([]);
    for (const proof of proofs) {
      expect(Charter.decode(Buffer.from(proof.charter, 'base64')).version).toBe(version);
      expect(verifyProof(proof)).toMatchObject({ valid: true });
    }
  });

  it('still plays, and convicts the same peers', async () => {
    const { result } = await play(name);
    expect(new Set(convicted(result))).toEqual(new Set(proofsOf(name).map(({ peer }) => peer)));
  });
});

describe.each(['plain', 'surroundings'])('the recorded run of %s', (name) => {
  const stored = jsonAt(name, 'result.json');
  const cheater = stored.peers.findIndex(({ role }) => role === 'cheater');

  it('still replays, with its verdict explained', () => {
    const source = new ReplaySource(join(RELEASE, name));
    const standings = ({ peers }) => peers.map(({ standing }) => standing);
    expect(standings(source.state(source.newestTick))).toEqual(standings(stored));
    const { claimed, lawful, first_bad_tick } = source.explain(cheater).segment;
    expect(first_bad_tick).toBe(5);
    expect(claimed).not.toEqual(lawful);
  });

  it('has flights that can still be checked', async () => {
    const { tracks } = await checkFiles([join(RELEASE, name, 'recording')]);
    const violations = tracks.map(({ first_violation_s }) => first_violation_s);
    expect(violations.toSorted()).toEqual([0.5, null, null, null, null]);
  });

  it("has no field that today's result lacks", async () => {
    const today = new Set(fieldsOf((await play(name)).result));
    expect(fieldsOf(stored).filter((field) => !today.has(field))).toEqual([]);
  });
});
