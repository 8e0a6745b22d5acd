import type { Standing } from '../referee/standings.js';
import { isHonest } from './cast.js';
import { strikesForGood } from './faults.js';
import type { View } from './observations.js';
import type { Played } from './play.js';
import type { Fault } from './scenario/adversaries.js';

/** What one peer did, from the injector's record, beside what the honest peers made of it. */
export interface Verdict {
  /** When it first cheated, cast a false vote, or misbehaved in a way that cannot be proved. */
  cheatedMs?: number;
  liedMs?: number;
  mischiefMs?: number;
  standing: Standing;
  /** How many honest peers convicted it. */
  convictedBy: number;
  /** Whether one of them did so before it had broken any rule. */
  wronged: boolean;
  /** When the last of the judges convicted it, if all did. */
  convictedMs?: number;
  everSuspected: boolean;
  suspectedByMost: boolean;
}

export interface Panel {
  /** The nodes that were told neither to cheat nor to lie. A trusted server is one, unless it is corrupt. */
  honest: View[];
  /** The honest peers that have not crashed for good. */
  running: View[];
  /** Those of them that are online at the end; all of them, if none is. */
  judges: View[];
}

export function panelOf({ cast, observations, horizonMs }: Played): Panel {
  const { views } = observations;
  const honestWithout = (...endless: Fault['fault'][]): View[] => {
    const lasts = (fault: Fault): boolean =>
      endless.includes(fault.fault) && strikesForGood(fault, horizonMs);
    return cast.actors
      .filter((actor) => isHonest(actor) && !actor.faults.some(lasts))
      .map(({ identity }) => views[identity.index]);
  };
  const running = honestWithout('crash');
  const online = honestWithout('crash', 'stall', 'partition');
  return {
    honest: [
      ...honestWithout(),
      ...(cast.scenario.server.lie === 'none' ? views.slice(cast.actors.length) : []),
    ],
    running,
    judges: online.length > 0 ? online : running,
  };
}

export function verdictsOf(played: Played, { honest, judges }: Panel): Verdict[] {
  const { cast, truth, observations } = played;
  const [cheated, lied, mischief] = (['cheat', 'lie', 'mischief'] as const).map((kind) =>
    truth.firstMs(kind),
  );
  const server = observations.views.at(cast.actors.length);

  return cast.actors.map((_, peer) => {
    const times = judges.map((view) => view.convictedMs.get(peer) ?? Infinity);
    const convicted = times.length > 0 && !times.includes(Infinity);
    const convictedBy = honest.filter(
      (view) => view !== server && view.convictedMs.has(peer),
    ).length;
    const offendedMs = Math.min(
      ...[cheated, lied, mischief].map((first) => first.get(peer) ?? Infinity),
    );
    // Clients suspect nobody; that is the server's job.
    const watchers = server ? [server] : judges.filter((view) => view !== observations.views[peer]);
    const suspectedByMost =
      2 * watchers.filter((view) => view.suspectedAtEnd.includes(peer)).length > watchers.length;
    return {
      cheatedMs: cheated.get(peer),
      liedMs: lied.get(peer),
      mischiefMs: mischief.get(peer),
      standing: convicted
        ? 'convicted'
        : suspectedByMost || convictedBy > 0
          ? 'suspected'
          : 'clear',
      convictedBy,
      wronged: honest.some((view) => (view.convictedMs.get(peer) ?? Infinity) < offendedMs),
      convictedMs: convicted ? Math.max(...times) : undefined,
      everSuspected: honest.some((view) => view.everSuspected.has(peer)),
      suspectedByMost,
    };
  });
}
