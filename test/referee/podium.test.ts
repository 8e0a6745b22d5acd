// One peer's podium, with no network: final headers and pages go in, and places come out.
import { expect, it } from 'vitest';
import { encodePage, openPacket } from '../../protocol/packet.js';
import { Podium } from '../../referee/podium.js';
import { Referee } from '../../referee/referee.js';
import { jumpAt, table } from '../support/table.js';

const { match, fly, sign } = await table({ peers: 5, duration: 3 });
const [a, b, c] = [0, 1, 2].map((peer) => fly(peer, 3));

/** The chain, with a final header that claims `score`. */
function boasting(chain, score) {
  const { author, epoch, fields } = chain.at(-1);
  const { segment } = chain.at(-1).excerpt('segment');
  return chain.with(-1, sign(author, { epoch, segment, claim: { ...fields, score } }));
}

/** Each claim is a final header and the chain that is handed in for it, if any. `held` came in play. */
function settle(claims, { size = 2, held = [] } = {}) {
  const [convicted, checks] = [[], []];
  const referee = new Referee(match, 4, {
    check: (purpose, segments) => checks.push(...segments),
    received() {},
    shown() {},
    convicted: (peer, { proof }) =>
      convicted.push(`${peer} ${openPacket(match, proof).proof.offence}`),
  });
  for (const envelope of held) referee.receive(envelope);
  const podium = new Podium(referee, size);
  for (const [header, chain] of claims) {
    const contender = podium.claim(header);
    if (chain) podium.addPage(contender, chain, encodePage(chain));
  }
  for (const segment of checks) {
    const result = { segment, vote: segment.movement.judge() };
    referee.judged('podium', result);
    podium.judged(result);
  }
  return { places: podium.places.map(({ claim }) => claim.author), convicted };
}

const whole = (chain) => [chain.at(-1), chain];

it('equal scores go by the place on the roster, in whatever order they come', () => {
  expect([a, b, c].map((chain) => chain.at(-1).fields.score)).toEqual([0, 0, 0]);
  expect(settle([c, b, a].map(whole))).toEqual({ places: [0, 1], convicted: [] });
});

// prettier-ignore
it.each([
  ['a jump that nobody audited', whole(fly(0, 3, jumpAt(50))), [], ['0 BAD_SEGMENT']],
  ['a score that replay does not give', whole(boasting(a, 9)), [], ['0 BAD_SEGMENT']],
  ['a chain that leads to another final header', [boasting(a, 9).at(-1), a], [], ['0 EQUIVOCATION']],
  ['a chain with a link from another flight', whole(a.with(1, fly(0, 2, jumpAt(50))[1])), [], ['0 BROKEN_CHAIN']],
  ['a legal chain, other than the one that was played', whole(a), fly(0, 1, jumpAt(20)), ['0 EQUIVOCATION']],
  ['a great score and no chain', [boasting(a, 9).at(-1)], [], []],
])('%s takes no place, and the next moves up', (_, claim, held, convicted) => {
  expect(settle([claim, whole(b), whole(c)], { held })).toEqual({ places: [1, 2], convicted });
});
