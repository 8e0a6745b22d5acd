// What a match and `generate` share: a peer's own flight, and its adversary's context.
import type { AnyMatch } from '../../games/open.js';
import { PilotedFlight, type Flight } from '../../games/race/physics/flight.js';
import type { Cheater } from '../adversaries/cheats.js';
import type { AdversaryContext, RaceAdversary } from '../adversaries/context.js';
import { isLenient } from '../adversaries/lies.js';
import type { FlightRecording } from '../play/recorder.js';
import { colludersIn, type Participant, type Participants } from './participants.js';
import { randomFor } from '../scenario/random.js';
import { isOnline } from '../scenario/stays.js';
import { committeeOf, servingIn } from './matchmaker.js';

/** The flight before any cheat of the scenario's. A track records the cheats that it came with. */
export function ownFlight(
  { identity: { index }, route }: Participant,
  adversary: RaceAdversary,
  recording?: FlightRecording,
): { flight: Flight; pilot?: PilotedFlight } {
  const { match } = adversary;
  if (!route) {
    const pilot = new PilotedFlight(match.game.course(index), match.game.limitsOf(index));
    return { flight: pilot, pilot };
  }
  const { schedule } = match;
  const misbehaviour = { kind: 'cheat', what: 'track' } as const;
  if (route.cheatsUnseen) {
    adversary.record({ ...misbehaviour, atMs: 0 });
    recording?.markCheat();
  }
  const flight = route.fly((tick) => {
    if (route.cheatsAt(tick))
      adversary.record({
        ...misbehaviour,
        atMs: schedule.tickMs(tick),
        segment: schedule.epochOf(tick),
      });
  });
  return { flight };
}

const colluderSets = new WeakMap<Participants, { colluders: Set<number>; lenient: Set<number> }>();

/** From now on `participant` is scored, and covered for, like any cheater that the scenario names. */
export function turnCheater(
  participants: Participants,
  participant: Participant,
  cheating: Cheater,
): void {
  participant.cheating = cheating;
  colluderSets.get(participants)?.colluders.add(participant.identity.index);
}

export function adversaryContextFor<Match extends AnyMatch>(
  participants: Participants,
  { identity, cheating }: Participant,
  match: Match,
  record: AdversaryContext['record'],
  recording?: FlightRecording,
  clock = { nowMs: 0 },
): AdversaryContext<Match> {
  if (!colluderSets.has(participants)) {
    const lenient = participants.roster.filter(({ lying }) => isLenient(lying));
    colluderSets.set(participants, {
      colluders: colludersIn(participants),
      lenient: new Set(lenient.map((participant) => participant.identity.index)),
    });
  }
  const cheatedIn = new Set<number>();
  return {
    match,
    identity,
    cheatedIn,
    committee: (epoch) => committeeOf(participants.roster, match, identity.index, epoch),
    online: (peers) =>
      match.open
        ? peers.filter((peer) => isOnline(participants.roster[peer].stay, clock.nowMs))
        : peers,
    serves(peer) {
      const ended = Math.floor(clock.nowMs / match.schedule.epochMs + 1e-6) - 1;
      return servingIn(participants.roster, match, ended)(peer);
    },
    accomplice: () =>
      (participants.roster.find((one) => one.cheating === cheating) as Participant).identity,
    ...colluderSets.get(participants)!,
    random: randomFor(participants.scenario.seed, `adversary/${identity.index}`),
    record(misbehaviour) {
      if (misbehaviour.segment !== undefined) {
        cheatedIn.add(misbehaviour.segment);
        recording?.cheat();
      }
      record(misbehaviour);
    },
  };
}
