import { Offence } from '../protocol/generated/wire.js';
import type { Match } from '../protocol/match.js';
import type { Proof } from '../protocol/packet.js';
import { isViolation, type Vote } from '../protocol/vote.js';
import { doublyJudged, falseBallot } from './proof.js';

/** What a proof shows, for a person. */
export interface Charge {
  offence: string;
  /** The first bad tick, or else the first tick of the epoch in question. */
  tick: number;
  detail: string;
}

/** `proof` must have no flaw. */
export function chargeIn(match: Match, proof: Proof): Charge {
  const [first, second] = proof.exhibits;
  const { schedule } = match;
  const charge = (detail: string, tick = schedule.firstTick(first.epoch)): Charge => ({
    offence: proof.offence.toLowerCase().replace('_', '-'),
    tick,
    detail,
  });

  switch (proof.offence) {
    case Offence.BAD_SEGMENT: {
      if (!first.segment)
        return charge(
          `its segment for epoch ${first.epoch} does not hold ${match.game.citationLag !== undefined ? 'what was due, or cites what was not signed' : 'the samples that were due'}`,
        );
      const { movement } = first.segment;
      const { firstBadTick } = movement.judge();
      return charge(movement.explain(firstBadTick), firstBadTick);
    }
    case Offence.BROKEN_CHAIN:
      return charge(
        first.epoch === 0
          ? 'its first segment does not start from its spawn'
          : `its segment for epoch ${first.epoch} does not go on from the one it signed for epoch ${second.epoch}`,
      );
    case Offence.EQUIVOCATION:
      return charge(`it signed two different envelopes for epoch ${first.epoch}`);
    case Offence.DOUBLE_VOTE:
      return charge(
        `its envelope for epoch ${first.epoch} holds two different votes on peer ${doublyJudged(first)}`,
      );
    case Offence.FALSE_UPDATE: {
      const update = proof.update!;
      return charge(update.contradictionIn(first.segment!)!, update.tick);
    }
    case Offence.FALSE_VOTE: {
      const { movement } = second.segment!;
      const { vote } = falseBallot(first, second)!;
      const truth = movement.judge();
      const why = isViolation(truth) ? ` (${movement.explain(truth.firstBadTick)})` : '';
      return charge(
        `it voted ${spell(vote, truth)} on epoch ${second.epoch} of peer ${second.author}, and the rules give ${spell(truth, vote)}${why}`,
        truth.firstBadTick || vote.firstBadTick || schedule.firstTick(second.epoch),
      );
    }
  }
}

/** The checksum is named only where nothing else tells the vote from the other. */
function spell(vote: Vote, other: Vote): string {
  const outcome = isViolation(vote) ? `"violation at tick ${vote.firstBadTick}"` : '"clean"';
  if (vote.firstBadTick !== other.firstBadTick) return outcome;
  return `${outcome} with checksum ${vote.checksum.toString(16).padStart(8, '0')}`;
}
