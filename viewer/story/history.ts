// A match's audits, suspicions and convictions, gathered from the peers' notes. Both a live match
// and a replay use it.
import type { Note } from '../../peer/machine.js';
import type { Bytes } from '../../protocol/crypto.js';
import { Header } from '../../protocol/generated/wire.js';
import { isViolation, sameVote, type Vote } from '../../protocol/vote.js';
import type { AnyMatch } from '../../games/open.js';
import type { Grounds } from '../../referee/output.js';
import { isHonest, type Participants } from '../../sim/participants/participants.js';
import type { Mark } from '../api.js';
import { tickAt } from './match-info.js';
import { Suspicions } from './suspicions.js';

export interface AuditRecord {
  mover: number;
  epoch: number;
  callers: number[];
  votes: { peer: number; vote: Vote }[];
  /** By referee: what it lacked, where it abstained. */
  lacking?: Map<number, 'budget' | 'segment'>;
  /** Whether the votes differ, or one says "violation". */
  disputed?: true;
}

/** A conviction, as the first honest peer reached it. */
export interface Conviction extends Grounds {
  peer: number;
  tick: number;
}

export class MatchHistory {
  /** By convicted peer, in order of time. */
  readonly convictions = new Map<number, Conviction>();

  newestTick = 0;
  private readonly audits = new Map<number, AuditRecord>();
  /** Only under a majority, whose verdicts hold no segment: each signed header. */
  private readonly headers = new Map<number, Bytes>();
  private readonly all = new Set<Mark>();
  private readonly unsent = new Set<Mark>();
  private readonly suspicions: Suspicions;

  constructor(
    readonly participants: Participants,
    readonly match: AnyMatch,
  ) {
    this.suspicions = new Suspicions(
      match,
      (peer) => isHonest(participants.roster[peer]),
      (mark) => this.mark(mark),
      participants.roster.map(({ stay }) => stay),
    );
  }

  observe(node: number, note: Note, atMs: number): void {
    const tick = tickAt(this.match, atMs);
    this.advanceTo(tick);
    if (note.what === 'signed' && this.match.rules.majority)
      this.headers.set(this.keyOf(node, note.epoch), note.header);
    if (note.what === 'called') this.audit(note.mover, note.epoch).callers.push(node);
    if (note.what === 'abstained')
      (this.audit(note.mover, note.epoch).lacking ??= new Map()).set(node, note.lacking);
    if (note.what === 'voted')
      this.recordVote(this.audit(note.mover, note.epoch), node, note, tick);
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
    if (tick > this.newestTick) this.suspicions.extend((this.newestTick = tick));
  }

  marks(): Mark[] {
    return [...this.all].sort((a, b) => a.tick - b.tick);
  }

  /** The marks made since the last call. A suspicion comes again whenever its `until_tick` moves. */
  takeNewMarks(): Mark[] {
    const marks = [...this.unsent];
    this.unsent.clear();
    return marks;
  }

  audit(mover: number, epoch: number): AuditRecord {
    const key = this.keyOf(mover, epoch);
    if (!this.audits.has(key)) this.audits.set(key, { mover, epoch, callers: [], votes: [] });
    return this.audits.get(key)!;
  }

  headerOf(mover: number, epoch: number): Header | undefined {
    const payload = this.headers.get(this.keyOf(mover, epoch));
    return payload && Header.decode(payload);
  }

  private keyOf(mover: number, epoch: number): number {
    return epoch * this.match.peers + mover;
  }

  private recordVote(
    audit: AuditRecord,
    peer: number,
    { vote }: { vote: Vote },
    tick: number,
  ): void {
    const { mover, epoch, votes } = audit;
    votes.push({ peer, vote });
    if (audit.disputed) return;
    if (!isViolation(vote) && sameVote(vote, votes[0].vote)) return;
    audit.disputed = true;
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
    this.unsent.add(mark);
  }
}
