// Checks a finished podium from its chains and the charter alone, by the rule that peers place by.
import type { Bytes } from '../protocol/crypto.js';
import type { Envelope } from '../protocol/envelope.js';
import { ProtocolError } from '../protocol/limits.js';
import type { Match } from '../protocol/match.js';
import { encodePage, openPacket } from '../protocol/packet.js';
import { isViolation } from '../protocol/vote.js';
import type { Checked } from './output.js';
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
  let last: Checked | undefined;
  const pages = packets.map((packet, index) => {
    const page = openPacket(match, packet);
    if (page?.type !== 'page') return refuse(`page ${index + 1} of its chain is malformed`);
    const { envelopes } = page;
    const [{ author, epoch: first, fields }] = envelopes;
    for (const envelope of envelopes) {
      const { flaw, checked } = replayNext(envelope, last);
      if (flaw) refuse(flaw);
      last = checked;
    }
    const chain = { firstEpoch: fields.firstEpoch, epoch: match.finalEpochOf(author) };
    if (envelopes.length !== epochsOfPage(match, chain, first).length)
      refuse(`page ${index + 1} of peer ${author}'s chain does not hold the epochs that are due`);
    return encodePage(envelopes);
  });
  if (!last) return refuse('its chain is empty');
  const { author, epoch, fields } = last.segment.envelope;
  const final = match.finalEpochOf(author);
  if (epoch < final)
    refuse(`peer ${author}'s chain stops at epoch ${epoch}, and it played to epoch ${final}`);
  return { finish: fields, pages };
}

/**
 * Judges `envelope` as the link that follows `before`, which is legal, or as a chain's first. It has a
 * `flaw` unless it is legal too, and is `checked` if it came to a replay.
 */
export function replayNext(
  envelope: Envelope,
  before?: Checked,
): { flaw?: string; checked?: Checked } {
  const { author, epoch } = envelope;
  const refuse = (problem: string, checked?: Checked): ReturnType<typeof replayNext> => ({
    flaw: `peer ${author}'s segment for epoch ${epoch} ${problem}`,
    checked,
  });
  if (!envelope.authentic || !envelope.has('segment'))
    return refuse('is not what that peer signed for this match');
  const last = before?.segment.envelope;
  const due = last
    ? { author: last.author, epoch: last.epoch + 1 }
    : { author, epoch: envelope.fields.firstEpoch };
  if (author !== due.author || epoch !== due.epoch)
    return refuse(`stands where peer ${due.author}'s for epoch ${due.epoch} is due`);
  const snapshot = before?.vote.snapshot;
  const { segment } = (snapshot && envelope.withSnapshot(snapshot)) ?? envelope;
  if (!segment) return refuse('does not hold what was due, or cites what was not signed');
  if (!segment.continues(before?.segment))
    return refuse(`does not go on from ${before ? 'the one before' : 'its starting state'}`);
  const checked = { segment, vote: segment.movement.judge() };
  const { firstBadTick: tick, undecided } = checked.vote;
  if (undecided) return refuse('cannot be replayed on this machine');
  if (isViolation(checked.vote))
    return refuse(
      `breaks the rules at tick ${tick}: ${segment.movement.explain(tick).claim}`,
      checked,
    );
  if (segment.bearsOutUpdates) return { checked };
  return refuse('signs other updates than its movement gives', checked);
}
