// One referee, with no peer, clock or network: envelopes go in, and standings come out.
import { describe, expect, it } from 'vitest';
import { draftVote } from '../../peer/author.js';
import { openPacket } from '../../protocol/packet.js';
import { accusedIn, flawIn } from '../../referee/proof.js';
import { Referee } from '../../referee/referee.js';
import { jumpAt, table } from '../support/table.js';

const [MOVER, FIRST, SECOND, SELF] = [0, 1, 2, 4];
const NAMES = ['mover', 'first', 'second', 'third', 'self'];
const END = 'the epoch ends';

/** Everyone holds a seat on everyone, and every segment is audited. */
async function bench(tally) {
  const referees = { seats: 4, hidden_seats: 0, sample_rate: 1, tally };
  const { match, fly, sign, vote } = await table({ peers: 5, referees });
  const [[clean, next], [bad], [, detached], [, badNext]] = [
    fly(MOVER, 2),
    fly(MOVER, 1, jumpAt(20)),
    fly(MOVER, 2, jumpAt(match.rules.epochTicks)),
    fly(MOVER, 2, jumpAt(60)),
  ];
  const votes = { right: (subject) => subject.segment.movement.judge() };
  votes.acquit = () => votes.right(clean);
  votes.frame = () => votes.right(bad);
  votes.either = (subject) => [votes.acquit(subject), votes.frame(subject)];

  /** The votes of the first referees, one choice each. */
  const audit = (subject, choices) =>
    choices.map((choice, i) => vote(FIRST + i, subject, ...[votes[choice](subject)].flat()));

  /** What the referee concludes. Every proof is checked as a stranger would. */
  const conclusions = (steps) => {
    const [said, checks] = [[], []];
    const referee = new Referee(match, SELF, {
      check: (purpose, segments) => checks.push(...segments.map((one) => [purpose, one])),
      received() {},
      shown() {},
      upheld() {},
      suspected: (peer, reason) => said.push(`${NAMES[peer]}? ${reason}`),
      convicted(peer, { proof: packet }) {
        if (!packet) return said.push(`${NAMES[peer]}: outvoted`);
        const { proof } = openPacket(match, packet);
        expect([flawIn(match, proof), accusedIn(proof)]).toEqual([undefined, peer]);
        said.push(`${NAMES[peer]}: ${proof.offence.toLowerCase().replace('_', '-')}`);
      },
    });
    for (const step of steps) {
      if (step === END) referee.endEpoch(referee.epoch + 1, true);
      else if (step.author === MOVER) referee.receive(step);
      else referee.receiveVotes(step);
      for (const [purpose, segment] of checks.splice(0))
        referee.judged(purpose, { segment, vote: segment.movement.judge() });
    }
    return said.sort();
  };
  return { match, sign, votes, clean, next, bad, badNext, detached, audit, conclusions };
}

const benches = { proof: await bench('proof'), majority: await bench('majority') };

describe('the votes on one segment', () => {
  // prettier-ignore
  it.each([
    ['proof',    'clean', 'right right right',    []],
    ['proof',    'clean', 'right right frame',    ['third: false-vote']],
    ['proof',    'clean', 'frame frame frame',    ['first: false-vote', 'second: false-vote', 'third: false-vote']],
    ['proof',    'bad',   'right right right',    ['mover: bad-segment']],
    ['proof',    'bad',   'acquit acquit right',  ['mover: bad-segment', 'first: false-vote', 'second: false-vote']],
    ['proof',    'bad',   'acquit acquit acquit', []],
    ['majority', 'clean', 'right right right',    []],
    ['majority', 'clean', 'right right frame',    ['third: outvoted']],
    ['majority', 'clean', 'right frame frame',    ['mover: outvoted', 'first: outvoted']],
    ['majority', 'clean', 'frame',                []],
    ['majority', 'bad',   'right right acquit',   ['mover: outvoted', 'third: outvoted']],
    ['majority', 'bad',   'acquit acquit right',  ['third: outvoted']],
    ['majority', 'bad',   'acquit right',         []],
  ])('under %s, on a %s one: %s', (tally, kind, choices, expected) => {
    const { audit, conclusions, [kind]: subject } = benches[tally];
    const steps = [subject, ...audit(subject, choices.split(' ')), END, END, END, END];
    expect(conclusions(steps)).toEqual(expected.toSorted());
  });
});

describe('with proofs', () => {
  const { match, sign, votes, clean, next, bad, badNext, detached, audit, conclusions } =
    benches.proof;
  const invented = sign(SECOND, {
    epoch: 0,
    urgent: true,
    votes: [draftVote(match, SECOND, { ...bad.fields, hash: next.hash }, votes.right(bad))],
  });
  const copied = sign(SECOND, {
    epoch: 0,
    urgent: true,
    votes: [draftVote(match, FIRST, bad, votes.right(bad))],
  });

  it.each([
    ['a whole chain', [clean, next], []],
    ['a whole chain, backwards and twice', [next, clean, next, clean], []],
    ['two segments for one epoch', [clean, bad], ['mover: equivocation']],
    ['a segment that starts elsewhere', [clean, detached], ['mover: broken-chain']],
    ['the same, backwards', [detached, clean], ['mover: broken-chain']],
    [
      'a vote on another segment, once that is fetched',
      [clean, ...audit(bad, ['right']), bad],
      ['mover: equivocation'],
    ],
    ['both votes from one referee', [clean, ...audit(clean, ['either'])], ['first: double-vote']],
    ['a dispute whose segment has not come', audit(bad, ['acquit', 'right']), []],
    [
      'a dispute, and then its segment',
      [...audit(bad, ['acquit', 'right']), bad],
      ['first: false-vote', 'mover: bad-segment'],
    ],
    [
      'an acquittal, once its mover is convicted of something else',
      [bad, ...audit(bad, ['acquit']), clean],
      ['first: false-vote', 'mover: equivocation'],
    ],
    [
      "a true vote with a colleague's checksum",
      [bad, ...audit(bad, ['right']), copied],
      ['mover: bad-segment', 'second: false-vote'],
    ],
    [
      'a bad segment behind a hole',
      [badNext, ...audit(badNext, ['right'])],
      ['mover: bad-segment'],
    ],
    [
      'an accusation of a segment that was never signed, which has nothing else recomputed',
      [bad, ...audit(bad, ['acquit']), invented],
      [],
    ],
    ['a bad segment that nobody audits', [bad, END], []],
    ['the same, held back until the calls are out', [END, END, bad], ['mover: bad-segment']],
  ])('%s', (_, steps, expected) => {
    expect(conclusions(steps)).toEqual(expected);
  });

  describe('a seat that does not vote', () => {
    /** `caller` calls the audit of epoch 0, and the first referee's envelopes come as each epoch ends. */
    const after = (caller, { answer = {}, late = false } = {}) => {
      const said = (epoch) => sign(FIRST, { epoch, ...(epoch === 2 && answer) });
      const own = draftVote(match, caller, clean, votes.right(clean));
      const call = sign(caller, { epoch: 1, calls: [MOVER], votes: [own] });
      const second = late ? [END, END, said(2)] : [END, said(2), END];
      return conclusions([END, clean, END, call, said(1), ...second, said(3), END]);
    };

    it('is suspected by the caller, and by nobody else', () => {
      expect(after(SELF)).toEqual(['first? no-vote']);
      expect(after(SECOND)).toEqual([]);
    });

    it('is not, if it abstains or the call may not have reached it', () => {
      expect(after(SELF, { answer: { abstentions: [{ mover: MOVER, epoch: 0 }] } })).toEqual([]);
      expect(after(SELF, { late: true })).toEqual([]);
    });
  });
});
