// Checks a finished podium from its chains and the charter alone, by the rule that peers place by.
import type { Bytes } from '../protocol/crypto.js';
import type { Envelope } from '../protocol/envelope.js';
import { ProtocolError } from '../protocol/limits.js';
import type { Match } from '../protocol/match.js';
import { encodePage, openPacket } from '../protocol/packet.js';
import { isViolation } from '../protocol/vote.js';
import { byRank, epochsOfPage, type Finish } from './podium.js';

export interface ReplayedPlace {
  finish: Finish;
  /** Encoded afresh, so they hold nothing that the replay did not need. */
  pages: Bytes[];
}

/** Throws a ProtocolError unless each chain is whole and legal, and they are in order of rank. */
export function replayPodium(match: Match, chains: readonly (readonly Bytes[])[]): ReplayedPlace[] {
  if (!match.game.scored) throw new ProtocolError('its game has no score, and so no podium');
  if (chains.length === 0) throw new ProtocolError('it holds no chain');
  const places: ReplayedPlace[] = [];
  const placed = new Set<number>();
  for (const pages of chains) {
    const refuse = (problem: string): never => {
      throw new ProtocolError(`place ${places.length + 1}: ${problem}`);
    };
    const place = replayChain(match, pages, refuse);
    const { author } = place.finish;
    const above = places.at(-1)?.finish;
    if (placed.has(author)) refuse(`peer ${author} has a place already`);
    if (above && byRank(above, place.finish) > 0)
      refuse(`peer ${author} did better than peer ${above.author}, which is placed above it`);
    placed.add(author);
    places.push(place);
  }
  return places;
}

function replayChain(
  match: Match,
  packets: readonly Bytes[],
  refuse: (problem: string) => never,
): ReplayedPlace {
  let last: Envelope | undefined;
  const pages = packets.map((packet, index) => {
    const page = openPacket(match, packet);
    if (page?.type !== 'page') return refuse(`page ${index + 1} of its chain is malformed`);
    const { envelopes } = page;
    const { author } = last ?? envelopes[0];
    const first = (last?.epoch ?? -1) + 1;
    for (const envelope of envelopes) {
      const flaw = flawInNext(envelope, last);
      if (flaw) refuse(flaw);
      last = envelope;
    }
    if (envelopes.length !== epochsOfPage(match, author, first).length)
      refuse(`page ${index + 1} of peer ${author}'s chain does not hold the epochs that are due`);
    return encodePage(envelopes);
  });
  if (!last) return refuse('its chain is empty');
  const { author, epoch, fields } = last;
  const final = match.finalEpochOf(author);
  if (epoch < final)
    refuse(`peer ${author}'s chain stops at epoch ${epoch}, and it played to epoch ${final}`);
  return { finish: fields, pages };
}

/** Why `envelope` cannot follow `before` in a legal chain, or start one. */
function flawInNext(envelope: Envelope, before?: Envelope): string | undefined {
  const { author, epoch } = envelope;
  const name = `peer ${author}'s segment for epoch ${epoch}`;
  if (!envelope.authentic || !envelope.has('segment'))
    return `${name} is not what that peer signed for this match`;
  const due = { author: before?.author ?? author, epoch: (before?.epoch ?? -1) + 1 };
  if (author !== due.author || epoch !== due.epoch)
    return `${name} stands where peer ${due.author}'s for epoch ${due.epoch} is due`;
  const { segment } = envelope;
  if (!segment) return `${name} does not hold what was due, or cites what was not signed`;
  if (!segment.continues(before?.segment))
    return `${name} does not go on from ${before ? 'the one before' : 'its starting state'}`;
  const vote = segment.movement.judge();
  if (isViolation(vote))
    return `${name} breaks the rules at tick ${vote.firstBadTick}: ${segment.movement.explain(vote.firstBadTick)}`;
  return segment.bearsOutUpdates
    ? undefined
    : `${name} signs other updates than its movement gives`;
}
