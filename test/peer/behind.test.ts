import { expect, it } from 'vitest';
import { honestAuthor } from '../../peer/author.js';
import { Peer } from '../../peer/peer.js';
import { flying, table } from '../support/table.js';

const { match, participants, pilot, fly } = await table();

/** The checks that a peer asks for, if a first envelope comes at `atMs` and before any of its alarms. */
function checksAt(atMs) {
  const { identity } = participants.roster[0];
  const author = honestAuthor(match, identity);
  const peer = new Peer({ match, identity, moverFor: flying(match, 0, pilot(0)), author });
  const arrival = { type: 'packet', from: 1, bytes: fly(1, 1)[0].packet, gossip: false };
  return peer.handle(arrival, atMs).flatMap(({ request }) => request?.purpose ?? []);
}

it('judges a segment that it reads too late to call an audit, though its own alarms are behind', () => {
  expect(checksAt(1999)).toEqual([]);
  expect(checksAt(2001)).toEqual(['late']);
});
