// Who has won. A place counts only once its whole chain has been replayed and found legal.
import { keyOf, type Bytes } from '../protocol/crypto.js';
import type { Envelope, Segment } from '../protocol/envelope.js';
import type { Match } from '../protocol/match.js';
import { isViolation } from '../protocol/vote.js';
import type { Checked } from './output.js';
import { equivocation, faultInLink } from './proof.js';
import type { Referee } from './referee.js';

/** What ranks a player, of its final header. */
export type Finish = Pick<Envelope['fields'], 'author' | 'score' | 'scoreTick'>;

/** The best first. Ties go to whoever reached the score first, then to the lower place. */
export function byRank(a: Finish, b: Finish): number {
  return b.score - a.score || a.scoreTick - b.scoreTick || a.author - b.author;
}

/** The epochs of a mover's chain, by its last header. */
export type Chain = Pick<Envelope['fields'], 'firstEpoch' | 'epoch'>;

/** The epochs of the chain's page that starts at `first`. None if no page starts there. */
export function epochsOfPage({ schedule }: Match, chain: Chain, first: number): number[] {
  const length = Math.min(schedule.pageEpochs, chain.epoch + 1 - first);
  const starts = first >= chain.firstEpoch && first === pageOf({ schedule }, chain, first);
  return starts && length > 0 ? Array.from({ length }, (_, i) => first + i) : [];
}

/** The first epoch of the page that holds `epoch`. */
export function pageOf(
  { schedule }: Pick<Match, 'schedule'>,
  { firstEpoch }: Pick<Chain, 'firstEpoch'>,
  epoch: number,
): number {
  return epoch - ((epoch - firstEpoch) % schedule.pageEpochs);
}

export interface Page {
  envelopes: readonly Envelope[];
  packet: Bytes;
}

/** One player's claim to a place, and as much of its chain as has come. */
export class Contender {
  failed = false;
  /** Set once its chain is overdue. Should that still come, it is placed. */
  passedOver = false;
  /** Most claims are outdone before any of their chain is asked for, and every peer keeps them. */
  private pulled?: { pages: Map<number, Page>; clean: Set<number> };

  constructor(
    private readonly match: Match,
    /** Its final header. */
    readonly claim: Envelope,
  ) {}

  /** By first epoch. */
  get pages(): Map<number, Page> {
    return (this.pulled ??= { pages: new Map(), clean: new Set() }).pages;
  }

  /** For an epoch of one of its pages, whose segment has been found clean. */
  pass(epoch: number): void {
    this.pulled!.clean.add(epoch);
  }

  get epochs(): number {
    return this.claim.epoch + 1 - this.claim.fields.firstEpoch;
  }

  get legal(): boolean {
    return !!this.pulled && this.pulled.clean.size === this.epochs && !this.failed;
  }

  /** The first epoch of each page. */
  get allPages(): number[] {
    const { pageEpochs } = this.match.schedule;
    const length = Math.ceil(this.epochs / pageEpochs);
    return Array.from({ length }, (_, page) => this.claim.fields.firstEpoch + page * pageEpochs);
  }

  get lackingPages(): number[] {
    return this.allPages.filter((first) => !this.pulled?.pages.has(first));
  }

  get(epoch: number): Envelope | undefined {
    const first = pageOf(this.match, this.claim.fields, epoch);
    return this.pulled?.pages.get(first)?.envelopes[epoch - first];
  }
}

/** One peer's podium. */
export class Podium {
  private readonly contenders = new Map<number, Contender>();
  /** The best first. */
  private readonly ranking: Contender[] = [];

  constructor(
    private readonly referee: Referee,
    /** How many places there are. */
    private readonly size: number,
  ) {}

  find(author: number): Contender | undefined {
    return this.contenders.get(author);
  }

  /** Takes an authentic header of its author's final epoch. */
  claim(header: Envelope): Contender {
    const { referee, contenders, ranking } = this;
    let contender = contenders.get(header.author);
    if (!contender) {
      contenders.set(header.author, (contender = new Contender(referee.match, header)));
      // From the front, since only leaders are passed on.
      const worse = ranking.findIndex(({ claim }) => byRank(header.fields, claim.fields) < 0);
      ranking.splice(worse < 0 ? ranking.length : worse, 0, contender);
    }
    if (!contender.claim.sameHeader(header)) referee.convict(equivocation(contender.claim, header));
    referee.compare(header);
    return contender;
  }

  /** The best whose chains have been found legal. */
  get places(): Contender[] {
    const legal = this.ranking.filter((contender) => contender.legal);
    return [...this.inTheRunning(legal)].slice(0, this.size);
  }

  /**
   * Those that could take a place. Each that is passed over lets two more in, so that a crowd of
   * false claims is soon got through.
   */
  get leaders(): Contender[] {
    const leaders: Contender[] = [];
    let [room, placed] = [this.size, 0];
    for (const contender of this.inTheRunning(this.ranking)) {
      if (room === 0 || placed === this.size) break;
      leaders.push(contender);
      room += contender.passedOver && !contender.legal ? 1 : -1;
      placed += Number(contender.legal);
    }
    return leaders;
  }

  /** Takes the authentic envelopes of one whole page, checks how they join, and has them judged. */
  addPage(contender: Contender, envelopes: readonly Envelope[], packet: Bytes): void {
    const { referee } = this;
    const first = envelopes[0].epoch;
    contender.pages.set(first, { envelopes, packet });
    for (const envelope of envelopes) referee.compare(envelope);
    for (let epoch = first; epoch <= first + envelopes.length; epoch++) {
      const envelope = contender.get(epoch);
      if (envelope) referee.convict(faultInLink(envelope, contender.get(epoch - 1)));
      if (envelope?.epoch === contender.claim.epoch) this.claim(envelope);
    }
    const segments = envelopes.flatMap(({ segment }): Segment | never[] => segment ?? []);
    if (segments.length < envelopes.length) contender.failed = true;
    if (!referee.standings.isConvicted(contender.claim.author)) referee.check('podium', segments);
  }

  judged({ segment: { envelope }, vote }: Checked): void {
    const contender = this.contenders.get(envelope.author);
    // It may have been sent to be judged for a later end.
    if (!contender?.get(envelope.epoch)?.sameHeader(envelope)) return;
    if (isViolation(vote) || vote.undecided) contender.failed = true;
    else contender.pass(envelope.epoch);
  }

  private *inTheRunning(contenders: readonly Contender[]): Generator<Contender> {
    const { match, standings } = this.referee;
    // A key that was admitted twice takes one place at most, and none if it was convicted in either.
    const keyAt = (peer: number): string => keyOf(match.member(peer).publicKey);
    const barred = match.peers > match.founders ? new Set(standings.proven.map(keyAt)) : undefined;
    for (const contender of contenders) {
      const { author } = contender.claim;
      if (contender.failed || standings.isConvicted(author) || barred?.has(keyAt(author))) continue;
      if (contender.legal) barred?.add(keyAt(author));
      yield contender;
    }
  }
}
