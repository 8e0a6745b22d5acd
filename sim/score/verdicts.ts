import type { Standing } from '../../referee/standings.js';
import { lastKeepersOf } from '../participants/matchmaker.js';
import { isHonest } from '../participants/participants.js';
import { strikesForGood } from '../play/faults.js';
import type { Fault } from '../scenario/adversaries.js';
import { onlineMs, vanishesMs } from '../scenario/stays.js';
import { sum, type Fraction } from './fraction.js';
import type { View } from './observations.js';
import type { Played } from './played.js';

/** What one peer did, from the injector's record, and what the honest peers concluded. */
export interface Verdict {
  /** When it first cheated, cast a false vote, or misbehaved in a way that cannot be proved. */
  cheatedMs?: number;
  liedMs?: number;
  mischiefMs?: number;
  standing: Standing;
  /** How many honest peers convicted it. */
  convictedBy: number;
  /** Whether one of them did so before it had broken any rule. */
  falselyConvicted: boolean;
  /** If all the judges convicted it: when the last did, of the honest peers that were playing as the first did. */
  convictedMs?: number;
  /** Before it vanished, if it did. */
  everSuspected: boolean;
  suspectedByMost: boolean;
  /** It left without a word. */
  vanished: boolean;
}

export interface Panel {
  /** The nodes that were told neither to cheat nor to lie. A trusted server is one, unless it is corrupt. */
  honest: View[];
  /** The honest peers that are there at the end, and have not crashed for good. */
  running: View[];
  /** Those of them that are online at the end; all of them, if none is. */
  judges: View[];
  /** The honest peers that would be judges, had they not left. */
  leavers: View[];
}

function endOf({ interrupted, outcome }: Played): number {
  return interrupted ? outcome.elapsedMs : Number.MAX_VALUE;
}

export function panelOf(played: Played): Panel {
  const { participants, observations, horizonMs } = played;
  const { views } = observations;
  const endMs = endOf(played);
  const [joined, left] = [
    participants.roster.filter(({ stay }) => stay.joinMs <= endMs),
    participants.roster.filter(({ stay }) => stay.leaveMs <= endMs),
  ];
  const staying = joined.filter(({ stay }) => stay.leaveMs > endMs);
  const honestWithout = (among: typeof joined, ...endless: Fault['fault'][]): View[] => {
    const lasts = (fault: Fault): boolean =>
      endless.includes(fault.fault) && strikesForGood(fault, horizonMs);
    return among
      .filter((participant) => isHonest(participant) && !participant.faults.some(lasts))
      .map(({ identity }) => views[identity.index]);
  };
  const running = honestWithout(staying, 'crash');
  const online = honestWithout(staying, 'crash', 'stall', 'partition');
  return {
    honest: [
      ...honestWithout(joined),
      ...(participants.scenario.server.lie === 'none'
        ? views.slice(participants.roster.length)
        : []),
    ],
    running,
    judges: online.length > 0 ? online : running,
    leavers: honestWithout(left, 'crash', 'stall', 'partition'),
  };
}

export function verdictsOf(played: Played, { honest, judges, leavers }: Panel): Verdict[] {
  const { participants, truth, observations, match } = played;
  const { views } = observations;
  const [cheated, lied, mischief] = (['cheat', 'lie', 'mischief'] as const).map((kind) =>
    truth.firstMs(kind),
  );
  const server = views.at(participants.roster.length);
  const [byJudges, byHonest] = [convictionsBy(judges), convictionsBy(honest)];
  const byPeers = convictionsBy(honest.filter((view) => view !== server));
  const stays = new Map(participants.roster.map(({ stay }, peer) => [views[peer], stay]));
  const goneMs = (peer: number): number =>
    peer < match.peers ? vanishesMs(stays.get(views[peer])!) : Infinity;
  const everSuspected = new Set(
    honest.flatMap(({ suspicions }) =>
      suspicions.flatMap(({ peer, startMs }) => (startMs < goneMs(peer) ? peer : [])),
    ),
  );
  const isJudge = new Set(judges);
  /** Clients suspect nobody; that is the server's job. With sectors, only keepers watch a peer throughout. */
  const watchersOf = (peer: number): View[] => {
    if (server) return [server];
    const keepers = lastKeepersOf(participants.roster, match, peer)?.map((keeper) => views[keeper]);
    const met = (view: View): boolean =>
      !match.open || onlineMs([stays.get(view)!, stays.get(views[peer])!], 0, Infinity) > 0;
    return (keepers ?? judges).filter(
      (view) => isJudge.has(view) && view !== views[peer] && met(view),
    );
  };
  /** A newcomer cannot convict before it joins, nor a leaver after it has gone. */
  const convictionMs = (peer: number): number => {
    if (!match.open) return byJudges.get(peer)!.lastMs;
    const { firstMs } = byPeers.get(peer)!;
    const times = [...judges, ...leavers].flatMap((view) => {
      const { startMs, leaveMs } = stays.get(view)!;
      return startMs > firstMs ? [] : Math.min(view.convictedMs.get(peer) ?? Infinity, leaveMs);
    });
    return Math.max(firstMs, ...times);
  };

  return participants.roster.map((_, peer) => {
    const convicted = byJudges.get(peer)?.count === judges.length;
    const convictedBy = byPeers.get(peer)?.count ?? 0;
    const offendedMs = Math.min(
      ...[cheated, lied, mischief].map((first) => first.get(peer) ?? Infinity),
    );
    const watchers = watchersOf(peer);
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
      falselyConvicted: (byHonest.get(peer)?.firstMs ?? Infinity) < offendedMs,
      convictedMs: convicted ? convictionMs(peer) : undefined,
      everSuspected: everSuspected.has(peer),
      suspectedByMost,
      vanished: goneMs(peer) <= endOf(played),
    };
  });
}

interface Convictions {
  count: number;
  firstMs: number;
  lastMs: number;
}

/** For each peer that any of `views` has convicted. */
function convictionsBy(views: readonly View[]): Map<number, Convictions> {
  const all = new Map<number, Convictions>();
  for (const { convictedMs } of views) {
    for (const [peer, atMs] of convictedMs) {
      const { count = 0, firstMs = atMs, lastMs = atMs } = all.get(peer) ?? {};
      all.set(peer, {
        count: count + 1,
        firstMs: Math.min(firstMs, atMs),
        lastMs: Math.max(lastMs, atMs),
      });
    }
  }
  return all;
}

export function convictsOf({ convictedMs }: View): string {
  return [...convictedMs.keys()].sort((a, b) => a - b).join();
}

/** The share of the pairs of running honest peers that ended with the same conclusion. */
export function agreement({ running }: Panel, conclusionOf: (view: View) => string): Fraction {
  const groups = new Map<string, number>();
  for (const conclusion of running.map(conclusionOf))
    groups.set(conclusion, (groups.get(conclusion) ?? 0) + 1);
  const pairs = (size: number): number => (size * (size - 1)) / 2;
  // Whether each peer agrees with the first says nearly all that the pairs do.
  const trials = Math.max(0, running.length - 1);
  return { part: sum([...groups.values()], pairs), whole: pairs(running.length), trials };
}
