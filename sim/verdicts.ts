import type { Standing } from '../referee/standings.js';
import { isHonest } from './cast.js';
import { spanOf } from './faults.js';
import type { View } from './observations.js';
import type { Played } from './play.js';

/** What one peer did, from the injector's record, beside what the honest peers made of it. */
export interface Verdict {
  /** When it first cheated, cast a false vote, or misbehaved in a way that cannot be proved. */
  cheatedMs?: number;
  liedMs?: number;
  mischiefMs?: number;
  standing: Standing;
  /** How many honest peers convicted it. */
  convictedBy: number;
  /** When the last of the judges convicted it, if all did. */
  convictedMs?: number;
  everSuspected: boolean;
  suspectedByMost: boolean;
}

export interface Panel {
  /** The nodes that were told neither to cheat nor to lie. A trusted server is one. */
  honest: View[];
  /** The honest peers that are online at the end. */
  judges: View[];
}

export function panelOf({ cast, observations, horizonMs }: Played): Panel {
  const { views } = observations;
  const honest = cast.actors.filter(isHonest);
  const online = honest.filter(({ faults }) =>
    faults.every((fault) => {
      const { startMs, endMs } = spanOf(fault, horizonMs);
      return fault.fault !== 'crash' || endMs < Infinity || startMs > horizonMs;
    }),
  );
  return {
    honest: [
      ...honest.map(({ identity }) => views[identity.index]),
      ...views.slice(cast.actors.length),
    ],
    judges: online.map(({ identity }) => views[identity.index]),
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
      convictedMs: convicted ? Math.max(...times) : undefined,
      everSuspected: honest.some((view) => view.everSuspected.has(peer)),
      suspectedByMost,
    };
  });
}
