// What a match and `generate` share: a peer's own flight, and the plot that its adversaries work from.
import { PilotedFlight, type Flight } from '../physics/flight.js';
import type { Match } from '../protocol/match.js';
import type { Plot } from './adversaries/plot.js';
import { colludersIn, randomFor, type Actor, type Cast } from './cast.js';
import type { Tape } from './recorder.js';
import type { Cheater } from './scenario/adversaries.js';

/** Before any cheat of the scenario's. A track confesses the cheats that it came with. */
export function ownFlight(
  { identity: { index }, route }: Actor,
  plot: Plot,
  tape?: Tape,
): { flight: Flight; pilot?: PilotedFlight } {
  const { match } = plot;
  if (!route) {
    const pilot = new PilotedFlight(match.course(index), match.members[index].limits);
    return { flight: pilot, pilot };
  }
  const { schedule } = match;
  const deed = { kind: 'cheat', what: 'track' } as const;
  if (route.cheatsUnseen) {
    plot.confess({ ...deed, atMs: 0 });
    tape?.markCheat();
  }
  const flight = route.fly((tick) => {
    if (route.cheatsAt(tick))
      plot.confess({ ...deed, atMs: schedule.tickMs(tick), segment: schedule.epochOf(tick) });
  });
  return { flight };
}

const rings = new WeakMap<Cast, { colluders: Set<number>; acquitters: Set<number> }>();

/** From now on `actor` is scored, and covered for, like any cheater that the scenario names. */
export function turnCheater(cast: Cast, actor: Actor, cheating: Cheater): void {
  actor.cheating = cheating;
  rings.get(cast)?.colluders.add(actor.identity.index);
}

export function plotFor(
  cast: Cast,
  { identity }: Actor,
  match: Match,
  confess: Plot['confess'],
  tape?: Tape,
): Plot {
  if (!rings.has(cast)) {
    const acquitters = cast.actors.filter(({ lying }) => lying?.lie === 'acquit');
    rings.set(cast, {
      colluders: colludersIn(cast),
      acquitters: new Set(acquitters.map((actor) => actor.identity.index)),
    });
  }
  return {
    match,
    identity,
    ...rings.get(cast)!,
    random: randomFor(cast.scenario.seed, `adversary/${identity.index}`),
    confess(deed) {
      if (deed.segment !== undefined) tape?.cheat();
      confess(deed);
    },
  };
}
