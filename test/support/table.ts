import { RaceMover } from '../../games/race/mover.js';
import { PilotedFlight } from '../../games/race/physics/flight.js';
import { draftVote, honestAuthor, NOTHING_SAID } from '../../peer/author.js';
import { Segment } from '../../protocol/generated/wire.js';
import { openOwnEnvelope } from '../../protocol/packet.js';
import { participantsOf, matchOf } from '../../sim/participants/participants.js';
import { scenarioOf } from './matches.js';

/** A match with no network, in which a test signs whatever it likes as whomever it likes. */
export async function table(scenario = {}) {
  const participants = await participantsOf(scenarioOf({ peers: 4, ...scenario }));
  const match = matchOf(participants);
  const pilot = (peer) => new PilotedFlight(match.game.course(peer), match.game.limitsOf(peer));

  const sign = (peer, draft) => {
    const author = honestAuthor(match, participants.roster[peer].identity);
    return openOwnEnvelope(match, author({ ...NOTHING_SAID, ...draft }).packet);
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
    const mover = new RaceMover(match, peer, flight);
    for (let epoch = 0; epoch < epochs; epoch++) {
      const { body, claim } = mover.close(epoch);
      const segment = Segment.encode({ previous: envelopes.at(-1)?.hash, body });
      envelopes.push(sign(peer, { epoch, segment, claim, ...drafts[epoch] }));
    }
    return envelopes;
  };

  /** The referee's urgent header with these votes on `subject`. */
  const vote = (referee, subject, ...votes) =>
    sign(referee, {
      epoch: subject.epoch,
      urgent: true,
      votes: votes.map((one) => draftVote(match, referee, subject, one)),
    });

  return { participants, match, pilot, sign, fly, vote };
}

/** For a Peer's `moverFor`. */
export const flying = (match, peer, flight) => (context) =>
  new RaceMover(match, peer, flight, context);

/** An edit for `fly`: a jump of one metre at `at`. */
export const jumpAt = (at) => (ship, tick) => (tick === at ? { px: ship.px + 65536 } : {});
