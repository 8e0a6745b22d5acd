import { Offence } from '../protocol/generated/wire.js';
import type { Match } from '../protocol/match.js';
import type { Proof } from '../protocol/packet.js';
import { isViolation, type Vote } from '../protocol/vote.js';
import { falseBallot } from './proof.js';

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
          `its segment for epoch ${first.epoch} does not hold what was due, or cites what was not signed`,
        );
      const { movement } = first.segment;
      const { firstBadTick } = movement.judge();
      return charge(movement.explain(firstBadTick), firstBadTick);
    }
    case Offence.BROKEN_CHAIN:
      return charge(
        first.startsChain
          ? 'its first segment does not start from its starting state'
          : `its segment for epoch ${first.epoch} does not go on from the one it signed for epoch ${second.epoch}`,
      );
    case Offence.EQUIVOCATION:
      return charge(
        first.epoch === second.epoch
          ? `it signed two different envelopes for epoch ${first.epoch}`
          : `it retired in epoch ${Math.min(first.epoch, second.epoch)}, and played on`,
      );
    case Offence.DOUBLE_VOTE: {
      const { mover, epoch } = first.refereeing!.doubleBallot!;
      return charge(
        `it signed two different votes on epoch ${epoch} of peer ${mover}`,
        schedule.firstTick(epoch),
      );
    }
    case Offence.DOUBLE_UPDATE: {
      const { tick } = proof.updates[0];
      return charge(`it signed two different updates for tick ${tick}`, tick);
    }
    case Offence.FALSE_UPDATE: {
      const update = proof.updates.at(0);
      if (!update)
        return charge(
          `its segment for epoch ${first.epoch} signs other updates than its movement gives`,
        );
      return charge(first.segment!.movement.contrast(update.tick, update.state), update.tick);
    }
    case Offence.FALSE_VOTE: {
      const { movement } = second.segment!;
      const ballot = falseBallot(match, first, second)!;
      const truth = movement.judge();
      const said = `it voted ${spell(ballot)} on epoch ${second.epoch} of peer ${second.author}`;
      const why = isViolation(truth) ? ` (${movement.explain(truth.firstBadTick)})` : '';
      return charge(
        ballot.firstBadTick === truth.firstBadTick
          ? `${said}, with a checksum that judging it does not give`
          : `${said}, and the rules give ${spell(truth)}${why}`,
        truth.firstBadTick || ballot.firstBadTick || schedule.firstTick(second.epoch),
      );
    }
  }
}

function spell(vote: Pick<Vote, 'firstBadTick'>): string {
  return isViolation(vote) ? `"violation at tick ${vote.firstBadTick}"` : '"clean"';
}
