import { describe, expect, it } from 'vitest';
import { nodeCrypto } from '../../net/crypto.js';
import { encodePacket } from '../../protocol/codec.js';
import { Charter, Offence } from '../../protocol/generated/wire.js';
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

const { match, participants, sign, fly, reveal } = await table({ game: { epoch: '200 ms' } });
const verify = (proof, charter = match.charter) => verifyEvidence(charter, encodeProof(proof));

const honest = fly(0, 3);
const jumped = fly(0, 3, jumpAt(12));
const truth = (envelope) => envelope.segment.movement.judge();
const clean = { ...truth(jumped[1]), firstBadTick: 0 };
const elsewhere = (await table({ game: { epoch: '200 ms' }, referees: { seats: 1 } })).fly(0, 1)[0];

const GUILTY = [
  ['a jump', badSegment(jumped[1]), 0, 12, /replay: it claims px = .* m, and the rules give .* m/],
  ['no segment', badSegment(sign(0, { epoch: 1 })), 0, 9, /does not hold the samples/],
  ['a broken chain', brokenChain(jumped[2], honest[1]), 0, 17, /does not go on from/],
  [
    'a false start',
    brokenChain(sign(0, { epoch: 0, segment: elsewhere.excerpt('segment').segment })),
    0,
    1,
    /spawn/,
  ],
  [
    'two envelopes',
    equivocation(honest[1], jumped[1]),
    0,
    9,
    /two different envelopes for epoch 1/,
  ],
  [
    'an acquittal',
    falseVote(reveal(1, jumped[1], clean), jumped[1]),
    1,
    12,
    /voted "clean" .* "violation at tick 12"/,
  ],
  [
    'a framing',
    falseVote(reveal(2, honest[1], { ...truth(honest[1]), firstBadTick: 10 }), honest[1]),
    2,
    10,
    /rules give "clean"/,
  ],
  [
    'a guessed checksum',
    falseVote(reveal(3, honest[1], { firstBadTick: 0, checksum: 7 }), honest[1]),
    3,
    9,
    /checksum 00000007/,
  ],
  [
    'two votes',
    doubleVote(reveal(1, jumped[1], clean, truth(jumped[1]))),
    1,
    25,
    /two different votes on peer 0/,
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
    const packet = encodeProof(proof);
    const flipped = (bytes, i) => bytes.with(i, bytes[i] ^ (1 << (i % 8)));
    const survivors = [
      ...[...packet.keys()].filter((i) => verifyEvidence(match.charter, flipped(packet, i)).valid),
      ...[...match.charter.keys()].filter(
        (i) => verifyEvidence(flipped(match.charter, i), packet).valid,
      ),
    ];
    expect(survivors).toEqual([]);
  });
});

it('no arrangement of honest envelopes proves anything', () => {
  const votes = [honest[1], jumped[1]].map((subject, i) => reveal(i + 1, subject, truth(subject)));
  // The referees' flights are not in these envelopes, which is an offence of another kind.
  const shown = [
    ...honest.flatMap((envelope) => [envelope.excerpt('segment'), envelope.excerpt()]),
    ...votes.map((vote) => vote.excerpt('refereeing')),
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
  const harsher = Charter.decode(match.charter);
  harsher.members[0].limits.engine >>= 1;
  expect(verify(badSegment(honest[1]), Charter.encode(harsher)).reason).toMatch(
    /not what its author signed for this match/,
  );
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
  expect(nodeCrypto.verify(identity.signer.publicKey, message, await key.sign(message))).toBe(true);
});
