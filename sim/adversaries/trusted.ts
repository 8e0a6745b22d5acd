// What a corrupt trusted node does: each lie wraps the honest node.
import { equals } from 'uint8arrays/equals';
import type { Machine } from '../../peer/machine.js';
import type { Proof } from '../../protocol/packet.js';
import type { Schedule } from '../../protocol/schedule.js';
import { isViolation } from '../../protocol/vote.js';
import { accusedIn } from '../../referee/proof.js';
import { Referee } from '../../referee/referee.js';
import type { Moment, Physics, Prediction, Simulation } from '../baselines/simulation.js';

export interface ServerAdversary {
  /** Every cheater and corrupt referee. */
  colluders: ReadonlySet<number>;
  /** Tells the harness that the node has really lied. */
  record(): void;
}

/** Convicts no colluder, on any evidence. */
export function acquittingReferee(adversary: ServerAdversary): typeof Referee {
  return class extends Referee {
    override convict(proof: Proof | undefined, relayed?: boolean): void {
      if (proof && adversary.colluders.has(accusedIn(proof))) adversary.record();
      else super.convict(proof, relayed);
    }
  };
}

/** Finds a violation in every segment that is not a colluder's. */
export function framingServer(
  server: Machine,
  schedule: Schedule,
  adversary: ServerAdversary,
): Machine {
  return {
    handle(event, nowMs) {
      if (event.type !== 'checked') return server.handle(event, nowMs);
      const votes = event.request.segments.map((segment, i) => {
        const truth = event.votes[i];
        if (isViolation(truth) || adversary.colluders.has(segment.envelope.author)) return truth;
        adversary.record();
        return { ...truth, firstBadTick: schedule.firstTick(segment.envelope.epoch) };
      });
      return server.handle({ ...event, votes }, nowMs);
    },
  };
}

/** By tick, the state that a cheater says it has. It reaches a corrupt server outside the protocol. */
export type Claims<State = unknown> = Map<number, State>;

/** From the client's first cheat on, records its states in `claims`, and ignores the server's corrections. */
export function claiming<State, Input>(
  prediction: Prediction<State, Input>,
  claims: Claims,
  hasCheated: () => boolean,
): Prediction<State, Input> {
  return {
    ...prediction,
    advance(from) {
      const next = prediction.advance(from);
      if (hasCheated()) claims.set(from.tick + 1, next.state);
      return next;
    },
    correct: (...news) => (hasCheated() ? undefined : prediction.correct?.(...news)),
  };
}

/** In lockstep, a cheater's own copy of the world has it where it claims to be. Nobody else's does. */
export function selfDeceiving<State, Input>(
  honest: Simulation<State, Input>,
  self: number,
  claims: Claims,
): Simulation<State, Input> {
  const claimOf = ({ mover, tick }: Moment<State>): State | undefined =>
    mover === self ? (claims as Claims<State>).get(tick + 1) : undefined;
  return { ...honest, step: (from, input) => claimOf(from) ?? honest.step(from, input) };
}

/** Believes a cheater's claim of its state. */
export function acquittingPhysics<State, Input>(
  honest: Simulation<State, Input>,
  claimsOf: (mover: number) => Claims | undefined,
  adversary: ServerAdversary,
): Physics<State, Input> {
  return (from, input) => {
    const truth = honest.step(from, input);
    const claims = claimsOf(from.mover) as Claims<State> | undefined;
    const claim = claims?.get(from.tick + 1);
    claims?.delete(from.tick + 1);
    if (claim && !(truth && equals(honest.save(claim), honest.save(truth)))) adversary.record();
    return claim ?? truth;
  };
}

/** Calls the inputs of all but the colluders illegal. */
export function framingPhysics<State, Input>(
  honest: Simulation<State, Input>,
  adversary: ServerAdversary,
): Physics<State, Input> {
  return (from, input) =>
    adversary.colluders.has(from.mover) ? honest.step(from, input) : void adversary.record();
}
