import { honestAuthor } from '../../peer/author.js';
import { RaceMover } from '../../games/race/mover.js';
import { PilotedFlight } from '../../games/race/physics/flight.js';
import { NO_BYTES } from '../../protocol/crypto.js';
import { openPacket } from '../../protocol/packet.js';
import { participantsOf, matchOf } from '../../sim/participants/participants.js';
import { scenarioOf } from './matches.js';

/** A match with no network, in which a test signs whatever it likes as whomever it likes. */
export async function table(scenario = {}) {
  const participants = await participantsOf(scenarioOf({ peers: 4, ...scenario }));
  const match = matchOf(participants);
  const pilot = (peer) => new PilotedFlight(match.game.course(peer), match.members[peer].limits);

  const sign = (peer, draft) => {
    const blank = {
      segment: NO_BYTES,
      ticket: NO_BYTES,
      calls: [],
      votes: [],
      reveals: [],
      convicted: [],
    };
    const { packet, ballots } = honestAuthor(
      match,
      participants.roster[peer].identity,
    )({ ...blank, ...draft });
    return Object.assign(openPacket(match, packet).envelope, { ballots });
  };

  /** The peer's first envelopes. `edit(ship, tick)` may return changes to a sample. */
  const fly = (peer, epochs, edit = () => ({}), drafts = {}) => {
    const honest = pilot(peer);
    const flight = {
      advance(from, tick) {
        const ship = honest.advance(from);
        return { ...ship, ...edit(ship, tick) };
      },
    };
    const envelopes = [];
    const mover = new RaceMover(match, peer, flight, {
      own: { next: 0, get: (epoch) => envelopes[epoch] },
    });
    for (let epoch = 0; epoch < epochs; epoch++) {
      const segment = mover.segment(epoch);
      envelopes.push(sign(peer, { epoch, segment, ...drafts[epoch] }));
    }
    return envelopes;
  };

  /** The referee's envelope that reveals these votes on `subject`. */
  const reveal = (referee, subject, ...votes) => {
    const epoch = subject.epoch + match.schedule.commitLag;
    const { ballots } = sign(referee, { epoch, votes: votes.map((vote) => ({ subject, vote })) });
    return sign(referee, { epoch: epoch + 1, reveals: ballots });
  };

  return { participants, match, pilot, sign, fly, reveal };
}

/** For a Peer's `moverFor`. */
export const flying = (match, peer, flight) => (context) =>
  new RaceMover(match, peer, flight, context);

/** An edit for `fly`: a jump of one metre at `at`. */
export const jumpAt = (at) => (ship, tick) => (tick === at ? { px: ship.px + 65536 } : {});
