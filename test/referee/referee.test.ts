// One referee, with no peer, clock or network: envelopes go in, and standings come out.
import { describe, expect, it } from 'vitest';
import { openPacket } from '../../protocol/packet.js';
import { accusedIn, flawIn } from '../../referee/proof.js';
import { Referee } from '../../referee/referee.js';
import { jumpAt, table } from '../support/table.js';

const [MOVER, FIRST, SELF] = [0, 1, 4];
const NAMES = ['mover', 'first', 'second', 'third', 'self'];

/** Everyone holds a seat on everyone, and every segment is audited. */
async function bench(tally) {
  const referees = { seats: 4, hidden_seats: 0, sample_rate: 1, tally };
  const { match, fly, sign } = await table({ peers: 5, referees });
  const [[clean, next], [bad], [, detached]] = [
    fly(MOVER, 2),
    fly(MOVER, 1, jumpAt(20)),
    fly(MOVER, 2, jumpAt(match.rules.epochTicks)),
  ];
  const votes = { right: (subject) => subject.segment.movement.judge() };
  votes.acquit = () => votes.right(clean);
  votes.frame = () => votes.right(bad);
  votes.either = (subject) => [votes.acquit(subject), votes.frame(subject)];

  /** The commitments of these referees, and then their reveals. */
  const audit = (subject, choices, { commit = true, reveal = true } = {}) => {
    const epoch = subject.epoch + match.schedule.commitLag;
    const commitments = choices.map((choice, i) =>
      sign(FIRST + i, {
        epoch,
        votes: [votes[choice](subject)].flat().map((vote) => ({ subject, vote })),
      }),
    );
    const reveals = commitments.map(({ author, ballots }) =>
      sign(author, { epoch: epoch + 1, reveals: ballots }),
    );
    return [...(commit ? commitments : []), ...(reveal ? reveals : [])];
  };

  /** What the referee concludes. Every proof is checked as a stranger would. */
  const conclusions = (envelopes, { close = false } = {}) => {
    const said = [];
    const checks = [];
    const referee = new Referee(match, SELF, {
      check: (purpose, segments) => checks.push({ purpose, segments }),
      accepted() {},
      upheld() {},
      suspected: (peer, reason) => reason !== 'late' && said.push(`${NAMES[peer]}? ${reason}`),
      convicted(peer, { proof: packet }) {
        if (!packet) return said.push(`${NAMES[peer]}: outvoted`);
        const { proof } = openPacket(match, packet);
        expect([flawIn(proof), accusedIn(proof)]).toEqual([undefined, peer]);
        said.push(`${NAMES[peer]}: ${proof.offence.toLowerCase().replace('_', '-')}`);
      },
    });
    for (const envelope of envelopes) {
      if (envelope.author === MOVER) referee.receive(envelope, envelope.refereeing);
      else referee.receiveVotes(envelope, envelope.refereeing);
      for (const { purpose, segments } of checks.splice(0)) {
        const results = segments.map((segment) => ({ segment, vote: segment.movement.judge() }));
        referee.tally.judged?.(purpose, results);
      }
    }
    if (close) referee.endEpoch(1 + match.schedule.revealLag, true);
    return said;
  };
  return { clean, next, bad, detached, audit, conclusions };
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
    ['majority', 'bad',   'right right acquit',   ['mover: outvoted', 'third: outvoted']],
    ['majority', 'bad',   'acquit acquit right',  ['third: outvoted']],
    ['majority', 'bad',   'acquit right',         []],
  ])('under %s, on a %s one: %s', (tally, kind, choices, expected) => {
    const { audit, conclusions, [kind]: subject } = benches[tally];
    expect(conclusions([subject, ...audit(subject, choices.split(' '))]).sort()).toEqual(expected.toSorted());
  });
});

describe('with proofs', () => {
  const { clean, next, bad, detached, audit, conclusions } = benches.proof;
  it.each([
    ['a whole chain', [clean, next], []],
    ['a whole chain, backwards and twice', [next, clean, next, clean], []],
    ['two segments for one epoch', [clean, bad], ['mover: equivocation']],
    ['a segment that starts elsewhere', [clean, detached], ['mover: broken-chain']],
    ['the same, backwards', [detached, clean], ['mover: broken-chain']],
    ['a vote on another segment', [clean, ...audit(bad, ['right'])], ['mover: equivocation']],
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
      'a vote with no commitment',
      [clean, ...audit(clean, ['right'], { commit: false })],
      ['first? uncounted-vote'],
    ],
  ])('%s', (_, envelopes, expected) => {
    expect(conclusions(envelopes).sort()).toEqual(expected);
  });

  it('a commitment that is never revealed is only suspect, and only once it is overdue', () => {
    const envelopes = [clean, ...audit(clean, ['frame'], { reveal: false })];
    expect(conclusions(envelopes)).toEqual([]);
    expect(conclusions(envelopes, { close: true })).toEqual(['first? no-reveal']);
  });
});
