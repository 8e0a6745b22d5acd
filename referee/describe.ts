import type { Fault } from '../protocol/game.js';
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
  /** One sentence: who, when, and how far from the rules. */
  detail: string;
}

export function secondsAt(tick: number, tickRate: number): string {
  return `${Number((tick / tickRate).toFixed(3))} s`;
}

/** The fault as a clause that names its peer, as in "peer 3 is 20.0 m from ...". */
export function faultOf(peer: number, { claim, rule }: Fault): string {
  const named = claim
    .replace(/^(it|the ship) /, `peer ${peer} `)
    .replace(/^its /, `peer ${peer}'s `);
  const said = named === claim ? `peer ${peer} breaks a rule: ${claim}` : named;
  return `${said.replace(/\.$/, '')}${rule ? ` (found by ${rule})` : ''}`;
}

type Outcome = Pick<Vote, 'firstBadTick'>;

/** The sentence on a false `vote`. `fault` is the mover's at `when`, if the `truth` finds one. */
export function lieOf(
  { referee, mover, when }: { referee: number; mover: number; when: string },
  vote: Outcome,
  truth: Outcome,
  fault?: Fault,
): string {
  const outcome = isViolation(vote) ? `"violation at tick ${vote.firstBadTick}"` : '"clean"';
  if (vote.firstBadTick === truth.firstBadTick)
    return `Peer ${referee} voted ${outcome} on what peer ${mover} did from ${when}, with a checksum that judging the segment does not give.`;
  const said = `Peer ${referee} voted ${outcome} on peer ${mover}`;
  if (!fault) return `${said}, but at ${when} peer ${mover} keeps the rules.`;
  // "Its" could be read as the referee's.
  return `${said}, but at ${when} ${faultOf(mover, fault).replace(/\bits\b/g, "that peer's")}.`;
}

/** A proof does not show when the second envelope was signed, only when their epoch began. */
export function equivocationOf(peer: number, epoch: number, from: string): string {
  return `Peer ${peer} signed two different envelopes for epoch ${epoch}, its play from ${from}.`;
}

/** `proof` must have no flaw. */
export function chargeIn(match: Match, proof: Proof): Charge {
  const [first, second] = proof.exhibits;
  const { schedule, rules } = match;
  const offence = proof.offence.toLowerCase().replace('_', '-');
  const charge = (fault: string | Fault, tick = schedule.firstTick(first.epoch)): Charge => {
    const peer = proof.exhibits.at(0)?.author ?? proof.updates[0].mover;
    const clause = faultOf(peer, typeof fault === 'string' ? { claim: fault } : fault);
    return { offence, tick, detail: `At ${secondsAt(tick, rules.tickRate)} ${clause}.` };
  };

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
        first.segment!.movement.explainStart?.(proof.exhibits.at(1)?.segment?.movement) ??
          (first.startsChain
            ? 'its first segment does not start from its starting state'
            : `its segment for epoch ${first.epoch} does not go on from the one it signed for epoch ${second.epoch}`),
      );
    case Offence.EQUIVOCATION: {
      const tick = schedule.firstTick(first.epoch);
      const detail =
        first.epoch === second.epoch
          ? equivocationOf(first.author, first.epoch, secondsAt(tick, rules.tickRate))
          : `Peer ${first.author} retired in epoch ${Math.min(first.epoch, second.epoch)}, and played on.`;
      return { offence, tick, detail };
    }
    case Offence.DOUBLE_VOTE: {
      const { mover, epoch } = first.refereeing!.doubleBallot!;
      const tick = schedule.firstTick(epoch);
      const detail = `Peer ${first.author} signed two different votes on what peer ${mover} did from ${secondsAt(tick, rules.tickRate)}, in epoch ${epoch}.`;
      return { offence, tick, detail };
    }
    case Offence.DOUBLE_UPDATE: {
      const { tick } = proof.updates[0];
      return charge(`it signs two different updates for tick ${tick}`, tick);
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
      const tick = truth.firstBadTick || ballot.firstBadTick || schedule.firstTick(second.epoch);
      const when = secondsAt(tick, rules.tickRate);
      const fault = isViolation(truth) ? movement.explain(tick) : undefined;
      const parties = { referee: first.author, mover: second.author, when };
      return { offence, tick, detail: lieOf(parties, ballot, truth, fault) };
    }
  }
}
