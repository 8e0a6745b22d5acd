// What a verdict's panel says of the things that a reader would wonder at.
import type { Explanation, FATES, SILENCES } from '../../api.js';
import { counted } from '../format.js';

export const SILENCE: Record<(typeof SILENCES)[number], string> = {
  uncalled: 'no audit was called',
  budget: 'it had no budget left',
  segment: 'it never got the segment',
  convicted: 'it was convicted itself',
  overtaken: 'it gave no reason before the verdict',
  pending: 'it is not due yet',
  silent: 'it gave no reason',
};

const FATE: Record<(typeof FATES)[number], string> = {
  unaudited: 'got no vote, since no seat called an audit: only a share of segments is sampled',
  unanswered: 'got no vote, since no seat had the segment and the budget to judge it',
  passed: 'got only votes of “clean”',
  accused: 'got a vote of “violation”, which had not convicted it by then',
};

export function earlierCheating({ peer, earlier = {} }: Explanation): string | undefined {
  const fates = Object.entries(earlier) as [keyof typeof FATE, number][];
  const all = fates.reduce((sum, [, count]) => sum + count, 0);
  if (all === 0) return undefined;
  const start = `Peer ${peer} had cheated in ${counted(all, 'earlier epoch')}`;
  if (fates.length === 1) return `${start}, which ${FATE[fates[0][0]]}.`;
  return `${start}. ${fates.map(([fate, count]) => `${count} ${FATE[fate]}.`).join(' ')}`;
}

export function withoutVotes({ offence, segment }: Explanation): string | undefined {
  if (offence !== 'bad-segment' || !segment || segment.committee.some(({ vote }) => vote))
    return undefined;
  return 'No seat voted on this segment. A proof needs no vote: peers also replay a segment for the podium, or when the updates that they got differ from it.';
}

/** Undefined unless a majority decided, against the recount. */
export function majorityError({ peer, offence, segment }: Explanation): string | undefined {
  if (offence !== null || !segment) return undefined;
  if (segment.mover === peer && segment.first_bad_tick === null)
    return `The majority was wrong: peer ${peer} kept the rules in this segment.`;
  const wasRight = segment.committee.some((member) => member.peer === peer && member.vote?.true);
  return wasRight ? `The majority was wrong: the vote of peer ${peer} was true.` : undefined;
}

export function onlyTheUpdate({ update_tick, segment }: Explanation): string | undefined {
  if (update_tick === undefined || segment?.first_bad_tick !== null) return undefined;
  return 'The segment, which is drawn here, keeps the rules. The update said otherwise, and the two signatures prove that with no vote.';
}

/** Without `truthShown`, it does not give away who is honest. */
export function recountOf({ offence, segment }: Explanation, truthShown: boolean): string {
  if (offence !== null)
    return 'The recount is the laboratory’s own replay of the signed segment in the proof. Anyone can repeat it.';
  const source =
    segment!.recounted_by === undefined
      ? 'its replay of what the mover really flew'
      : `the vote of ${truthShown ? `peer ${segment!.recounted_by}, which` : 'a referee that'} it knows to be honest`;
  return `No peer recounts a majority. This recount is the laboratory’s: ${source}.`;
}
