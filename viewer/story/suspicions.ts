import type { Match } from '../../protocol/match.js';
import { servingIn } from '../../sim/participants/matchmaker.js';
import { isOnline, type Stay } from '../../sim/scenario/stays.js';
import type { Mark } from '../api.js';

type Suspicion = Extract<Mark, { kind: 'suspicion' }>;

/**
 * Marks a peer while most of its honest watchers suspect it, as a result's `standing` does. One
 * watcher is not enough, because a peer that is cut off suspects everyone.
 */
export class Suspicions {
  /** For each peer, those who suspect it now. */
  private readonly suspecting = new Map<number, Set<number>>();
  private readonly open = new Map<number, Suspicion>();
  /** How many honest peers there are. */
  private readonly honest: number;
  private readonly roster: { stay: Stay }[];

  constructor(
    private readonly match: Match,
    private readonly isHonest: (peer: number) => boolean,
    private readonly onMark: (mark: Suspicion) => void,
    private readonly stays: readonly Stay[],
  ) {
    this.honest = match.everyone.filter(isHonest).length;
    this.roster = stays.map((stay) => ({ stay }));
  }

  raise(watcher: number, peer: number, reason: string, tick: number): void {
    const keepers = this.keepersOf(peer, tick)?.filter(this.isHonest);
    if (keepers && !keepers.includes(watcher)) return;
    const suspecting = this.suspecting.get(peer) ?? new Set();
    this.suspecting.set(peer, suspecting.add(watcher));
    if (this.open.has(peer) || !this.isSuspectedByMost(peer, tick)) return;
    const mark: Suspicion = {
      kind: 'suspicion',
      tick,
      peer,
      until_tick: this.nextExpiry(tick),
      reason,
    };
    this.open.set(peer, mark);
    this.onMark(mark);
  }

  drop(watcher: number, peer: number, tick: number): void {
    const mark = this.open.get(peer);
    if (!this.suspecting.get(peer)?.delete(watcher) || !mark || this.isSuspectedByMost(peer, tick))
      return;
    mark.until_tick = tick;
    this.open.delete(peer);
    this.onMark(mark);
  }

  /** Takes a watcher's final report: it suspects `peers` and no others. */
  settle(watcher: number, peers: readonly number[], tick: number): void {
    for (const peer of this.suspecting.keys())
      if (!peers.includes(peer)) this.drop(watcher, peer, tick);
  }

  /** Extends every open suspicion past `tick`. */
  extend(tick: number): void {
    for (const mark of this.open.values()) {
      if (mark.until_tick >= this.nextExpiry(tick)) continue;
      mark.until_tick = this.nextExpiry(tick);
      this.onMark(mark);
    }
  }

  /** A tick after the next end of an epoch, which is the next time that a suspicion may be cleared. */
  private nextExpiry(tick: number): number {
    const { epochTicks } = this.match.rules;
    return Math.ceil((Math.floor(tick / epochTicks) + 1.5) * epochTicks);
  }

  private isSuspectedByMost(peer: number, tick: number): boolean {
    const keepers = this.keepersOf(peer, tick);
    if (this.match.open)
      return this.isSuspectedByMostOnline(peer, this.match.schedule.tickMs(tick), keepers);
    const watchers =
      keepers?.filter((keeper) => keeper !== peer && this.isHonest(keeper)).length ??
      this.honest - Number(this.isHonest(peer));
    return 2 * this.suspecting.get(peer)!.size > watchers;
  }

  private keepersOf(peer: number, tick: number): number[] | undefined {
    const { match } = this;
    const ended = match.schedule.epochOf(tick + 1) - 1;
    return match.sectors?.keepersOf(peer, servingIn(this.roster, match, ended));
  }

  /** Under churn, its watchers are those who are online now, and came before it went. */
  private isSuspectedByMostOnline(peer: number, atMs: number, keepers?: number[]): boolean {
    const { stays } = this;
    const watchers = (keepers ?? this.match.everyone).filter(
      (one) =>
        one !== peer &&
        this.isHonest(one) &&
        isOnline(stays[one], atMs) &&
        stays[one].joinMs < stays[peer].offlineMs,
    );
    return (
      2 * watchers.filter((one) => this.suspecting.get(peer)!.has(one)).length > watchers.length
    );
  }
}
