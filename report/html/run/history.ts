import type { LoggedEvent } from '../../../sim/score/events.js';
import { isHonest, type IndexedPeer } from './peers.js';

/** What happened to one peer. Every list is of seconds, in order. */
export interface PeerHistory {
  cheat: number[];
  lie: number[];
  mischief: number[];
  /** Calls for an audit of a segment of its own that held a cheat or drew a "violation", until the first such vote. */
  audits: number[];
  /** Votes of "violation" on its segments. */
  accusations: number[];
  /** The first such audit and vote on a segment that really held a cheat. */
  cheatAudited?: number;
  cheatAccused?: number;
  /** When an honest peer first suspected it, and first convicted it. */
  suspected?: number;
  convicted?: number;
}

/** By referee, then by mover. Only pairs with a vote have an entry. */
export type Votes = Map<number, number>[];

function addVote(votes: Votes, referee: number, mover: number): void {
  votes[referee].set(mover, (votes[referee].get(mover) ?? 0) + 1);
}

export interface MatchHistory {
  histories: PeerHistory[];
  violations: Votes;
  /** Votes of "clean" on a segment that held a cheat. */
  passes: Votes;
  endS: number;
}

/** The fields that docs/metrics.md lists; which of them an event has depends on its kind. */
interface ReportEvent extends LoggedEvent {
  peer: number;
  mover: number;
  about: number;
  epoch?: number;
  outcome: 'clean' | 'violation';
  standing: 'clear' | 'suspected' | 'convicted';
}

export function historyOf(
  logged: readonly LoggedEvent[],
  peers: readonly IndexedPeer[],
): MatchHistory {
  const events = logged as readonly ReportEvent[];
  const segment = (mover: number, epoch: number): number => epoch * peers.length + mover;
  const cheating = new Set<number>();
  const accused = new Set<number>();
  for (const { event, peer, mover, epoch, outcome } of events) {
    if (epoch === undefined) continue;
    if (event === 'cheat') cheating.add(segment(peer, epoch));
    if (event === 'vote' && outcome === 'violation') accused.add(segment(mover, epoch));
  }

  const histories = peers.map((): PeerHistory => ({
    cheat: [],
    lie: [],
    mischief: [],
    audits: [],
    accusations: [],
  }));
  const [violations, passes] = [0, 1].map(() => peers.map(() => new Map<number, number>()));
  // A vote of "violation" goes out at once, and so begins an audit ahead of its referee's call.
  const voted = new Set<number>();
  for (const { event, t_s: at, peer, mover, about, epoch, outcome, standing } of events) {
    if (event === 'cheat' || event === 'lie' || event === 'mischief') {
      histories[peer][event].push(at);
    } else if (event === 'verdict') {
      if (isHonest(peers[peer]) && standing !== 'clear') histories[about][standing] ??= at;
    } else if (event === 'audit') {
      const key = segment(mover, epoch!);
      if (!voted.has(key) && (cheating.has(key) || accused.has(key)))
        histories[mover].audits.push(at);
      if (cheating.has(key)) histories[mover].cheatAudited ??= at;
    } else if (event === 'vote' && outcome === 'violation') {
      voted.add(segment(mover, epoch!));
      histories[mover].accusations.push(at);
      if (cheating.has(segment(mover, epoch!))) {
        histories[mover].cheatAudited ??= at;
        histories[mover].cheatAccused ??= at;
      }
      addVote(violations, peer, mover);
    } else if (event === 'vote' && cheating.has(segment(mover, epoch!))) {
      addVote(passes, peer, mover);
    }
  }
  return { histories, violations, passes, endS: events.at(-1)?.t_s ?? 0 };
}
