// Who has won. A place counts only once its whole chain has been replayed and found legal.
import type { Bytes } from '../protocol/crypto.js';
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

/** The epochs of the mover's page that starts at `first`. None if no page starts there. */
export function epochsOfPage(match: Match, mover: number, first: number): number[] {
  const { pageEpochs } = match.schedule;
  const length = Math.min(pageEpochs, match.finalEpochOf(mover) + 1 - first);
  return first % pageEpochs === 0 && length > 0 ? Array.from({ length }, (_, i) => first + i) : [];
}

export interface Page {
  envelopes: readonly Envelope[];
  packet: Bytes;
}

/** One player's claim to a place, and as much of its chain as has come. */
export class Contender {
  /** By first epoch. */
  readonly pages = new Map<number, Page>();
  /** How many segments have yet to be found clean. */
  unjudged: number;
  failed = false;
  /** Set once its chain is overdue. Should that still come, it is placed. */
  passedOver = false;

  constructor(
    private readonly match: Match,
    /** Its final header. */
    readonly claim: Envelope,
  ) {
    this.unjudged = claim.epoch + 1;
  }

  get legal(): boolean {
    return this.unjudged === 0 && !this.failed;
  }

  /** The first epoch of each page. */
  get allPages(): number[] {
    const { pageEpochs } = this.match.schedule;
    const length = Math.ceil((this.claim.epoch + 1) / pageEpochs);
    return Array.from({ length }, (_, page) => page * pageEpochs);
  }

  get lackingPages(): number[] {
    return this.allPages.filter((first) => !this.pages.has(first));
  }

  get(epoch: number): Envelope | undefined {
    const offset = epoch % this.match.schedule.pageEpochs;
    return this.pages.get(epoch - offset)?.envelopes[offset];
  }
}

/** One peer's podium. */
export class Podium {
  private readonly contenders = new Map<number, Contender>();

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
    const { referee, contenders } = this;
    const contender = contenders.get(header.author) ?? new Contender(referee.match, header);
    contenders.set(header.author, contender);
    if (!contender.claim.sameHeader(header)) referee.convict(equivocation(contender.claim, header));
    referee.compare(header);
    return contender;
  }

  /** The best whose chains have been found legal. */
  get places(): Contender[] {
    return this.ranking.filter(({ legal }) => legal).slice(0, this.size);
  }

  /**
   * Those that could take a place. Each that is passed over lets two more in, so that a crowd of
   * false claims is soon got through.
   */
  get leaders(): Contender[] {
    const leaders: Contender[] = [];
    let [room, placed] = [this.size, 0];
    for (const contender of this.ranking) {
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
    if (!referee.standings.isConvicted(contender.claim.author)) referee.check('podium', segments);
  }

  judged({ segment, vote }: Checked): void {
    const contender = this.contenders.get(segment.envelope.author)!;
    if (isViolation(vote) || vote.undecided) contender.failed = true;
    else contender.unjudged--;
  }

  private get ranking(): Contender[] {
    const { standings } = this.referee;
    return [...this.contenders.values()]
      .filter(({ claim, failed }) => !failed && !standings.isConvicted(claim.author))
      .sort((a, b) => byRank(a.claim.fields, b.claim.fields));
  }
}
