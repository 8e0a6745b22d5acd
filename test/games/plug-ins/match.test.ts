import { describe, expect, it } from 'vitest';
import { InputError, loadKernel, runScenario, verifyProof } from '../../../dist/index.js';
import { systemCrypto } from '../../../net/crypto.js';
import { Options } from '../../../games/race/generated/race.js';
import { encodeCharter, readCharter } from '../../../protocol/charter.js';
import { openMatch } from '../../../games/open.js';
import { badSegment, encodeProof, equivocation, falseVote } from '../../../referee/proof.js';
import { intercept, isOutgoing } from '../../../sim/adversaries/intercept.js';
import { verifyEvidence } from '../../../embed/proof-file.js';
import { bundled, convicted, run, stage, withRole } from '../../support/matches.js';
import { ambush, failsOn, HOSTILE, plugInFile, SPEED_ZONE } from '../../support/plug-ins.js';
import { jumpAt, table } from '../../support/table.js';
import { KERNELS } from '../../../games/race/kernels/registry.js';
import { voteFrom } from '../../../games/race/movement.js';

/** The match's charter, after `edit` has changed its list of kernels. */
function charterWith(match, edit) {
  const { rules } = match;
  const options = Options.decode(rules.game.options);
  edit(options.kernels);
  const game = { ...rules.game, options: Options.encode(options) };
  const members = match.everyone.map((peer) => match.member(peer));
  return readCharter(systemCrypto, encodeCharter({ ...rules, game }, members));
}

describe('the speed-limit zone', () => {
  const play = (set) => runScenario(bundled('speed-zone', set), { events: true });

  it.each([1, 2, 3, 4, 5])(
    'seed %d: convicts from epoch 10, and only the cheaters',
    async (seed) => {
      const { result, proofs, events } = await play({ seed });
      expect(result.expectations.filter(({ met }) => !met)).toEqual([]);
      expect(result.warnings).toEqual([]);
      const alarms = events.filter(({ outcome }) => outcome === 'violation');
      expect(Math.min(...alarms.map(({ epoch }) => epoch))).toBe(10);
      expect(proofs.map(({ detail }) => detail)).toEqual(
        Array(2).fill(
          expect.stringMatching(
            /peer \d+ flies at .*the limit is 50.0 m\/s \(found by speed-zone#2\)\.$/,
          ),
        ),
      );
    },
  );

  it('leaves alone whoever is outside it', async () => {
    const { result } = await play({ 'referees.kernels.1.options.centre': [5000, 0, 0] });
    expect(result.metrics).toMatchObject({ cheaters: 2, detection_rate: 0 });
  });

  it('gives the digest of js on simd', async () => {
    const { digest } = (await play({ 'referees.backend': 'js' })).result;
    const { result } = await play({ 'referees.backend': 'simd' });
    expect(result).toMatchObject({ backend: 'simd', digest, warnings: [] });
  });

  it('counts a pilot that is over the limit as falsely convicted, and says why', async () => {
    const { result } = await play({ 'referees.kernels.1.options.speed': 5 });
    expect(result.metrics.false_convictions).toBeGreaterThan(0);
    expect(result.metrics.cheaters).toBe(2);
    expect(result.warnings).toEqual([
      expect.stringMatching(/pilot knows nothing of the rule in speed-zone.*limit is 5.0 m\/s/),
    ]);
  });

  it('judges recorded tracks', async () => {
    const { metrics } = await run({
      tracks: { files: ['scenarios/data/figure-eight.txt'] },
      referees: { kernels: [SPEED_ZONE] },
      cheaters: [{ cheat: 'teleport' }],
    });
    expect(metrics).toMatchObject({ cheaters: 1, detection_rate: 1, false_convictions: 0 });
  });
});

describe.each(['js', 'simd'])('on %s, a plug-in that fails', (backend) => {
  it.each([
    ['throws on a signed sample', HOSTILE.leap, 'throw new Error("here")', []],
    ['throws on a replayed one', HOSTILE.throttle, 'throw new Error("here")', ['replay']],
    ['gives no integer', HOSTILE.leap, 'return { bad: false, evidence: NaN }', []],
    ['recurses without end', HOSTILE.leap, 'const down = () => down() + 1; down()', []],
  ])('convicts the cheater alone if it %s', async (_, [cheater, hostile], deed, others) => {
    const module = failsOn(hostile, deed);
    const result = await run({
      peers: 7,
      duration: 5,
      cheaters: [{ ...cheater, start: 2 }],
      referees: { backend, kernels: [module, ...others] },
    });
    expect(convicted(result)).toEqual(withRole(result, 'cheater'));
    expect(result.metrics).toMatchObject({ detection_rate: 1, vote_agreement: 1 });
    const plugIn = await loadKernel(module);
    expect(verifyProof(result.proofs[0], { kernels: [plugIn] }).valid).toBe(true);
    expect(plugIn.failure).toBeInstanceOf(InputError);
  });

  it('on an honest flight is named, with its line', async () => {
    const { module, track } = ambush('throw new Error("here")');
    const scenario = { tracks: { files: [track] }, referees: { backend, kernels: [module] } };
    const { warnings, proofs } = await run({ peers: 4, ...scenario });
    expect(new Set(proofs.map(({ offence }) => offence))).toEqual(new Set(['bad-segment']));
    expect(warnings).toEqual([
      expect.stringMatching(/\.js:8:\d+: judge\(\) failed: here; a sample .* counts as bad$/),
      expect.stringMatching(
        /^false_convictions .*: the plug-in fails on this sample \(found by stride\)/,
      ),
    ]);
  });
});

it('a plug-in that convicts and later relents is bad input, and gives no figures', async () => {
  const { module, track } = ambush(
    'if (n++ === 0) return { bad: true, evidence: 0 }',
    'let n = 0;',
  );
  const scenario = { tracks: { files: [track] }, referees: { kernels: [module] } };
  await expect(run(scenario)).rejects.toThrow(/\.js: peer \d was convicted .* varying findings/);
});

describe('a change of kernels', () => {
  // `thrust` reads only positions, and so never sees a sudden turn.
  const kernels = ['thrust', { kernel: 'replay', first_epoch: 3, last_epoch: 5 }];
  const turning = { cheat: 'snap-turn', start: 0.5, every: 1 };

  it.each([1, 0.9])('at a sample rate of %d, a vote goes by its segment', async (sample_rate) => {
    const { events, metrics, baselines } = await run({
      cheaters: [turning],
      corrupt_referees: [{ lie: 'lazy', start: 7 }],
      referees: { kernels, sample_rate, penalty: 'none' },
      baselines: ['central'],
    });
    const alarms = events.filter(({ outcome }) => outcome === 'violation');
    expect(new Set(alarms.map(({ epoch }) => epoch))).toEqual(new Set([3, 4, 5]));
    expect(metrics).toMatchObject({
      false_convictions: 0,
      liar_detection_rate: 1,
      batch_detection_rate: 0.3,
      predicted_batch_detection_rate: null,
    });
    expect(baselines.central.metrics.batch_detection_rate).toBe(0.3);
  });

  it('keeps the prediction where replay is in force for every cheating segment', async () => {
    const cheaters = [{ ...turning, start: 3.5, stop: 6 }];
    const { metrics } = await run({ cheaters, referees: { kernels, penalty: 'none' } });
    expect(metrics).toMatchObject({ batch_detection_rate: 1, predicted_batch_detection_rate: 1 });
  });

  it.each([
    [2.5, 0],
    [3.5, 1],
    [6.5, 0],
  ])('segments that come late together: a turn at %d s convicts %d', async (start, rate) => {
    const holdBack = (machine, peer, { participants }) => {
      const held = [];
      return intercept(machine, {
        rewrite(effect, nowMs) {
          if (!participants.roster[peer].cheating || effect.type === 'timer') return [effect];
          if (nowMs >= 9000) return [...held.splice(0), effect];
          if (effect.type === 'publish') held.push(effect);
          return isOutgoing(effect) ? [] : [effect];
        },
      });
    };
    const cheaters = [{ ...turning, start, every: 'once' }];
    const { metrics } = await stage(
      { cheaters, referees: { kernels, sample_rate: 0, podium: 0 } },
      holdBack,
    );
    expect(metrics).toMatchObject({ cheaters: 1, detection_rate: rate, false_convictions: 0 });
  });

  it('a charter with an epoch that no kernel judges is refused', async () => {
    const { match } = await table({ referees: { kernels } });
    const charter = charterWith(match, ([thrust]) => (thrust.lastEpoch = 2));
    expect(() => openMatch(systemCrypto, charter)).toThrow(/no kernel for epoch 6/);
  });
});

describe('a proof', async () => {
  const module = plugInFile();
  const kernels = [
    { kernel: 'replay', last_epoch: 0 },
    { module, options: { most: 4 }, first_epoch: 1 },
  ];
  const { participants, match, fly, vote } = await table({ referees: { kernels } });
  const verify = (proof, plugIns = participants.plugIns) =>
    verifyEvidence(match.charter, encodeProof(proof), { plugIns });
  const leap = (ship, tick) => (tick === 41 ? { px: ship.px + 10 * 65536 } : {});
  const { file } = verify(badSegment(fly(0, 2, leap)[1]));

  it("holds by its epoch's kernels, and by no others", () => {
    const nudge = (at) => (ship, tick) => (tick === at ? { px: ship.px + 1 } : {});
    expect(verify(badSegment(fly(0, 1, nudge(40))[0])).valid).toBe(true);
    expect(verify(badSegment(fly(0, 2, nudge(41))[1])).reason).toBe('the segment keeps the rules');
    expect(file).toMatchObject({
      tick: 41,
      detail: 'At 1.025 s peer 0 breaks a rule (found by stride).',
    });
  });

  it('convicts a referee who judged by the kernels of another epoch', () => {
    const [, subject] = fly(0, 2);
    const { movement } = subject.segment;
    const stale = voteFrom(movement.baseTick, [KERNELS.replay.judge(movement.batch)]);
    const voting = (given) => falseVote(vote(1, subject, given), subject);
    expect(verify(voting(movement.judge())).valid).toBe(false);
    expect(verify(voting(stale)).file).toMatchObject({ peer: 1, offence: 'false-vote' });
  });

  it('needs the very plug-in', async () => {
    expect(verifyProof(file, { kernels: [await loadKernel(module)] }).valid).toBe(true);
    expect(() => verifyProof(file)).toThrow(InputError);
    expect(() => verifyProof(file)).toThrow(/takes the plug-in "stride", version 1, hash \w{16};/);
    const edited = await loadKernel(plugInFile({ before: '// edited' }));
    expect(() => verifyProof(file, { kernels: [edited] })).toThrow(/give the very module/);
  });

  it('needs none if it does not rest on one', () => {
    const [[honest], [jumping]] = [fly(0, 1), fly(0, 1, jumpAt(5))];
    expect(verify(badSegment(jumping), []).valid).toBe(true);
    expect(verify(equivocation(honest, jumping), []).valid).toBe(true);
  });

  it('is void under other options', () => {
    const charter = charterWith(match, ([, plugIn]) => (plugIn.options = '{"most":0}'));
    const honest = encodeProof(badSegment(fly(0, 2)[1]));
    expect(verifyEvidence(charter, honest, participants).reason).toMatch(
      /not what its author signed for this match/,
    );
  });
});
