// The replays of release 0.1.0 show what that release showed, whatever the protocol is today.
import { createHash } from 'node:crypto';
import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { ReplaySource } from '../../viewer/replay/source.js';
import { scratch } from '../support/files.js';

/** By run: the start of the SHA-256 of all its frames, as release 0.1.0 served them. */
const FRAMES = {
  'a9b5194/plain': '8b20ea218fba9080',
  'a9b5194/surroundings': '63e9b231dd695ce1',
  '257012e/plain': '524ba404a7b514ff',
  '257012e/surroundings': 'baef88d59145f22d',
};

const jsonAt = (...path) => JSON.parse(readFileSync(join(...path), 'utf8'));

describe.each(Object.entries(FRAMES))('the replay of %s', (name, digest) => {
  const run = join('test/released', name);

  it('has every ship, well and asteroid where the release had it', () => {
    const source = new ReplaySource(run);
    const frames = source.frames(0, source.newestTick + 1, 1);
    expect(createHash('sha256').update(frames).digest('hex').slice(0, 16)).toBe(digest);
  });

  it('gives its verdicts, votes and proofs as they were stored', () => {
    const source = new ReplaySource(run);
    const { verdicts } = jsonAt(run, 'recording/replay.json');
    expect(verdicts).not.toEqual([]);
    expect(source.podium()).toEqual([]);
    for (const verdict of verdicts) {
      expect(source.explain(verdict.peer)).toEqual({ ...verdict, has_proof: true });
      expect(source.proof(verdict.peer)).toEqual(jsonAt(run, `proofs/peer-${verdict.peer}.json`));
    }
  });
});

describe('a changed copy of a replay', () => {
  function copy(name) {
    const folder = join(scratch, name);
    cpSync('test/released/257012e/plain', folder, { recursive: true });
    return folder;
  }

  it.each(['no-commitment', 'no-reveal', 'uncounted-vote'])('keeps the reason %s', (reason) => {
    const folder = copy(reason);
    const file = join(folder, 'recording/replay.json');
    const marks = [{ kind: 'suspicion', tick: 10, peer: 0, until_tick: 20, reason }];
    writeFileSync(file, JSON.stringify({ ...jsonAt(file), marks }));
    const source = new ReplaySource(folder);
    expect(source.marks()).toEqual(marks);
    expect(source.state(15).peers[0].standing).toBe('suspected');
  });

  it("does not serve another match's proof", () => {
    const folder = copy('other-proof');
    cpSync('test/released/257012e/sectors/proofs/peer-3.json', join(folder, 'proofs/peer-3.json'));
    expect(() => new ReplaySource(folder).proof(3)).toThrow(/not the proof that this run wrote/);
  });
});
