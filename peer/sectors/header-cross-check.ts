import type { Envelope } from '../../protocol/envelope.js';
import type { Match } from '../../protocol/match.js';
import { equivocation } from '../../referee/proof.js';
import type { Referee } from '../../referee/referee.js';
import type { Outbox, Refusal } from '../machine.js';

const WITNESSES_KEPT = 4;

/** A keeper compares the headers that witnesses received with its own copy of the chain. */
export class HeaderCrossCheck {
  /** By mover and epoch: headers whose envelope has not come, and who says that they have it. */
  private readonly awaited = new Map<number, { header: Envelope; witnesses: number[] }>();

  constructor(
    private readonly match: Match,
    private readonly referee: Referee,
    private readonly outbox: Outbox,
  ) {}

  take(witness: number, header: Envelope, nowMs: number): Refusal | undefined {
    const { author, epoch } = header;
    const { archive, standings } = this.referee;
    const { schedule } = this.match;
    if (!archive.follows(author)) return 'malformed';
    const awaited = this.awaited.get(this.key(header));
    const known = archive.get(author, epoch) ?? awaited?.header;
    if (known?.sameHeader(header)) {
      if (awaited && awaited.witnesses.length < WITNESSES_KEPT) awaited.witnesses.push(witness);
      return undefined;
    }
    const kept = known
      ? !standings.isConvicted(author)
      : archive.history(author).wants(epoch) &&
        !schedule.isFarAhead(schedule.endTick(epoch), nowMs);
    if (!kept) return undefined;
    this.outbox.verified();
    if (!header.authentic) return 'forged';
    if (known) this.referee.convict(equivocation(known, header));
    else this.awaited.set(this.key(header), { header, witnesses: [witness] });
    return undefined;
  }

  /** Call it with each envelope that comes. */
  compare(envelope: Envelope): void {
    if (this.awaited.size === 0) return;
    const header = this.awaited.get(this.key(envelope))?.header;
    this.awaited.delete(this.key(envelope));
    if (header && !header.sameHeader(envelope))
      this.referee.convict(equivocation(header, envelope));
  }

  witnessesOf(author: number, epoch: number): readonly number[] {
    return this.awaited.get(this.key({ author, epoch }))?.witnesses ?? [];
  }

  private key({ author, epoch }: Pick<Envelope, 'author' | 'epoch'>): number {
    return epoch * this.match.peers + author;
  }
}
