import { describe, expect, it } from 'vitest';
import { encodeEntrant } from '../../games/race/charter.js';
import { systemCrypto } from '../../net/crypto.js';
import { encodePacket } from '../../protocol/codec.js';
import { readCharter } from '../../protocol/charter.js';
import { Charter, CharterExcerpt, Member, Offence } from '../../protocol/generated/wire.js';
import {
  badSegment,
  brokenChain,
  doubleVote,
  encodeProof,
  equivocation,
  falseVote,
} from '../../referee/proof.js';
import { verifyEvidence, verifyProof } from '../../embed/proof-file.js';
import { jumpAt, table } from '../support/table.js';

const { match, participants, sign, fly, vote } = await table({ game: { epoch: '200 ms' } });
const verify = (proof, charter = match.charter) => verifyEvidence(charter, encodeProof(proof));

const honest = fly(0, 3);
const jumped = fly(0, 3, jumpAt(12));
const truth = (envelope) => envelope.segment.movement.judge();
const clean = { ...truth(jumped[1]), firstBadTick: 0 };
const elsewhere = (await table({ game: { epoch: '200 ms' }, referees: { seats: 1 } })).fly(0, 1)[0];

const contentOf = (envelope) => ({ ...envelope.excerpt('segment'), claim: envelope.fields });
/** The jump is at tick 12, and this is the first checkpoint after it. */
const BAD_TICK = 16;

const GUILTY = [
  ['a jump', badSegment(jumped[1]), 0, BAD_TICK, /^At 0.4 s peer 0 is 1.0 m from where the signed/],
  ['no segment', badSegment(sign(0, { epoch: 1 })), 0, 9, /does not hold what was due/],
  [
    'a broken chain',
    brokenChain(jumped[2], honest[1]),
    0,
    17,
    /peer 0 is 1.0+ m from where the segment before leaves it/,
  ],
  [
    'a false start',
    brokenChain(sign(0, { epoch: 0, ...contentOf(elsewhere) })),
    0,
    1,
    /peer 0 is [\d.]+ m from where the charter spawns it/,
  ],
  [
    'two envelopes',
    equivocation(honest[1], jumped[1]),
    0,
    9,
    /^Peer 0 signed two different envelopes for epoch 1, its play from 0.225 s/,
  ],
  [
    'an acquittal',
    falseVote(vote(1, jumped[1], clean), jumped[1]),
    1,
    BAD_TICK,
    /^Peer 1 voted "clean" on peer 0, but at 0.4 s peer 0 is 1.0 m from/,
  ],
  [
    'a framing',
    falseVote(vote(2, honest[1], { ...truth(honest[1]), firstBadTick: 10 }), honest[1]),
    2,
    10,
    /but at 0.25 s peer 0 keeps the rules/,
  ],
  [
    'a guessed checksum',
    falseVote(vote(3, honest[1], { firstBadTick: 0, checksum: 7 }), honest[1]),
    3,
    9,
    /with a checksum that judging the segment does not give/,
  ],
  [
    'two votes',
    doubleVote(vote(1, jumped[1], clean, truth(jumped[1]))),
    1,
    9,
    /^Peer 1 signed two different votes on what peer 0 did from 0.225 s/,
  ],
];

describe.each(GUILTY)('a proof of %s', (_, proof, peer, tick, detail) => {
  it('names who did what at which tick', () => {
    expect(verify(proof).file).toMatchObject({
      convicts: participants.roster[peer].id,
      tick,
      detail: expect.stringMatching(detail),
    });
  });

  it('fails with any byte changed', () => {
    const { file } = verify(proof);
    const survivors = ['proof', 'charter'].flatMap((key) => {
      const bytes = Buffer.from(file[key], 'base64');
      return [...bytes.keys()].filter((i) => {
        const flipped = Buffer.from(bytes.with(i, bytes[i] ^ (1 << (i % 8))));
        return verifyProof({ ...file, [key]: flipped.toString('base64') }).valid;
      });
    });
    expect(survivors).toEqual([]);
  });
});

it('no arrangement of honest envelopes proves anything', () => {
  const votes = [honest[1], jumped[1]].map((subject, i) => vote(i + 1, subject, truth(subject)));
  // The referees' flights are not in these envelopes, which is an offence of another kind.
  const shown = [
    ...honest.flatMap((envelope) => [envelope.excerpt('segment'), envelope.excerpt()]),
    ...votes.map((one) => one.excerpt('refereeing')),
  ];
  const others = [...shown, jumped[1].excerpt('segment'), fly(3, 2)[1].excerpt('segment')];
  for (const offence of Object.values(Offence).filter((value) => typeof value === 'string')) {
    for (const first of shown) {
      // A second envelope by mover 0 would be a real offence, so the jump stands only beside votes.
      const seconds = others.filter(
        (second) =>
          second.header !== jumped[1].header || votes.some(({ header }) => header === first.header),
      );
      for (const exhibits of [[first], ...seconds.map((second) => [first, second])]) {
        const { valid, file } = verifyEvidence(
          match.charter,
          encodePacket({ proof: { offence, exhibits } }),
        );
        expect(
          valid && file.offence !== 'bad-segment' ? file.detail : valid && file.peer === 0,
        ).toBe(false);
      }
    }
  }
});

it('refuses an honest segment, with the rules of its match or with harsher ones', () => {
  expect(verify(badSegment(honest[1]))).toEqual({
    valid: false,
    reason: 'the segment keeps the rules',
  });
  const harsher = Charter.decode(participants.charter);
  const limits = { ...match.game.limitsOf(0), engine: match.game.limitsOf(0).engine >> 1 };
  harsher.members[0] = Member.encode({ ...match.member(0), data: encodeEntrant({ limits }) });
  const charter = readCharter(systemCrypto, Charter.encode(harsher));
  expect(verify(badSegment(honest[1]), charter).reason).toMatch(
    /not what its author signed for this match/,
  );
});

it('holds only the members that it needs, so it stays small in a large match', async () => {
  const large = await table({ peers: 2000, duration: 2 });
  const [, bad] = large.fly(1234, 2, jumpAt(50));
  const acquittal = large.vote(77, bad, { ...truth(bad), firstBadTick: 0 });
  const { file } = verify(falseVote(acquittal, bad), large.match.charter);
  const { members } = CharterExcerpt.decode(Buffer.from(file.charter, 'base64'));
  expect(members.map(({ index }) => index)).toEqual([77, 1234]);
  expect(JSON.stringify(file).length).toBeLessThan(4000);
  expect(verifyProof(file).valid).toBe(true);
});

it('never takes an urgent header for a second envelope of its epoch', () => {
  const urgent = vote(0, fly(1, 2)[1], truth(honest[1]));
  expect(urgent.epoch).toBe(honest[1].epoch);
  for (const proof of [equivocation(honest[1], urgent), badSegment(urgent)])
    expect(verify(proof).valid).toBe(false);
});

it('refuses a file whose summary blames another peer', () => {
  const { file } = verify(badSegment(jumped[1]));
  expect(verifyProof(file).valid).toBe(true);
  expect(verifyProof({ ...file, convicts: participants.roster[1].id }).reason).toMatch(
    /"convicts" is not what its evidence shows/,
  );
});

it('signs with real Ed25519, as libp2p checks it', async () => {
  const { key, identity } = participants.roster[0];
  const message = Uint8Array.of(1, 2, 3);
  expect(await key.publicKey.verify(message, identity.signer.sign(message))).toBe(true);
  expect(systemCrypto.verify(identity.signer.publicKey, message, await key.sign(message))).toBe(
    true,
  );
});
