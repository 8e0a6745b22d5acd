// What the peers made of a match, gathered from their notes. A live match and a replay both tell from it.
import type { Note } from '../../peer/machine.js';
import { isViolation, sameVote, type Vote } from '../../protocol/vote.js';
import type { RaceMatch } from '../../games/race/race.js';
import type { Grounds } from '../../referee/output.js';
import { isHonest, type Participants } from '../../sim/participants/participants.js';
import type { Mark } from '../api.js';
import { tickAt } from './setting.js';
import { Suspicions } from './suspicions.js';

export interface AuditRecord {
  mover: number;
  epoch: number;
  callers: number[];
  ballots: { peer: number; vote: Vote }[];
  /** Whether the votes differ, or one says "violation". */
  disputed?: true;
}

/** As the first honest peer pronounced it. */
export interface Conviction extends Grounds {
  peer: number;
  tick: number;
}

export class MatchHistory {
  /** In the order in which they came. */
  readonly convictions = new Map<number, Conviction>();

  newestTick = 0;
  private readonly hearings = new Map<number, AuditRecord>();
  private readonly all = new Set<Mark>();
  private readonly fresh = new Set<Mark>();
  private readonly suspicions: Suspicions;

  constructor(
    readonly participants: Participants,
    readonly match: RaceMatch,
  ) {
    this.suspicions = new Suspicions(
      match,
      (peer) => isHonest(participants.roster[peer]),
      (mark) => this.mark(mark),
    );
  }

  observe(node: number, note: Note, atMs: number): void {
    const tick = tickAt(this.match, atMs);
    this.advanceTo(tick);
    if (note.what === 'called') this.hearing(note.mover, note.epoch).callers.push(node);
    if (note.what === 'voted') this.hear(this.hearing(note.mover, note.epoch), node, note, tick);
    if (!isHonest(this.participants.roster[node])) return;
    switch (note.what) {
      case 'convicted':
        this.suspicions.drop(node, note.peer, tick);
        return this.convict({ peer: note.peer, tick, proof: note.proof, majority: note.majority });
      case 'suspected':
        return this.suspicions.raise(node, note.peer, note.reason, tick);
      case 'cleared':
        return this.suspicions.drop(node, note.peer, tick);
      case 'finished':
        return this.suspicions.settle(node, note.suspected, tick);
      default:
    }
  }

  advanceTo(tick: number): void {
    if (tick > this.newestTick) this.suspicions.prolong((this.newestTick = tick));
  }

  marks(): Mark[] {
    return [...this.all].sort((a, b) => a.tick - b.tick);
  }

  /** Those since the last call. A suspicion comes again whenever its `until_tick` moves. */
  takeFresh(): Mark[] {
    const marks = [...this.fresh];
    this.fresh.clear();
    return marks;
  }

  hearing(mover: number, epoch: number): AuditRecord {
    const key = epoch * this.match.peers + mover;
    if (!this.hearings.has(key)) this.hearings.set(key, { mover, epoch, callers: [], ballots: [] });
    return this.hearings.get(key)!;
  }

  private hear(hearing: AuditRecord, peer: number, { vote }: { vote: Vote }, tick: number): void {
    const { mover, epoch, ballots } = hearing;
    ballots.push({ peer, vote });
    if (hearing.disputed) return;
    if (!isViolation(vote) && sameVote(vote, ballots[0].vote)) return;
    hearing.disputed = true;
    this.mark({ kind: 'dispute', tick, peer: mover, epoch });
  }

  private convict(conviction: Conviction): void {
    const { peer, tick } = conviction;
    if (this.convictions.has(peer)) return;
    this.convictions.set(peer, conviction);
    this.mark({ kind: 'conviction', tick, peer });
  }

  private mark(mark: Mark): void {
    this.all.add(mark);
    this.fresh.add(mark);
  }
}
