// What a corrupt trusted node does: each lie wraps the honest node.
import type { Flight } from '../../games/race/physics/flight.js';
import { sameShip, type Ship } from '../../games/race/physics/ship.js';
import type { Machine } from '../../peer/machine.js';
import type { Proof } from '../../protocol/packet.js';
import type { Schedule } from '../../protocol/schedule.js';
import { isViolation } from '../../protocol/vote.js';
import { accusedIn } from '../../referee/proof.js';
import { Referee } from '../../referee/referee.js';
import type { Physics } from '../baselines/authority.js';
import type { Predictor } from '../baselines/predictor.js';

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

/** By tick, where a cheater says that it is. It reaches a corrupt server outside the protocol. */
export type Claims = Map<number, Ship>;

/** Records the flight in `claims`, from the client's first cheat on. */
export function claiming(flight: Flight, claims: Claims, hasCheated: () => boolean): Flight {
  return {
    advance(from, tick, around) {
      const ship = flight.advance(from, tick, around);
      if (hasCheated()) claims.set(tick, ship);
      return ship;
    },
  };
}

/** Once its claims are believed, a client ignores the server's corrections. */
export function uncorrected(predictor: Predictor, hasCheated: () => boolean): Predictor {
  return {
    ...predictor,
    correct: (...news) => (hasCheated() ? undefined : predictor.correct(...news)),
  };
}

/** Believes a cheater's claim of where its ship is. */
export function acquittingPhysics(
  honest: Physics,
  claimsOf: (mover: number) => Claims | undefined,
  adversary: ServerAdversary,
): Physics {
  return (from, controls) => {
    const truth = honest(from, controls);
    const claims = claimsOf(from.mover);
    const claim = claims?.get(from.tick + 1);
    claims?.delete(from.tick + 1);
    if (claim && !(truth && sameShip(claim, truth))) adversary.record();
    return claim ?? truth;
  };
}

/** Calls the controls of all but the colluders illegal. */
export function framingPhysics(honest: Physics, adversary: ServerAdversary): Physics {
  return (from, controls) =>
    adversary.colluders.has(from.mover) ? honest(from, controls) : void adversary.record();
}
