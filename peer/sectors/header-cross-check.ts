import type { Envelope } from '../../protocol/envelope.js';
import { equivocation } from '../../referee/proof.js';
import type { Referee } from '../../referee/referee.js';
import type { Outbox, Outcome } from '../machine.js';

const WITNESSES_KEPT = 4;

/** A keeper compares the headers that witnesses received with its own copy of the chain. */
export class HeaderCrossCheck {
  /** By mover and epoch: headers whose envelope has not come, and who says that they have it. */
  private readonly awaited = new Map<number, { header: Envelope; witnesses: number[] }>();

  constructor(
    private readonly referee: Referee,
    private readonly outbox: Outbox,
  ) {}

  /** The header's author must be followed here. */
  take(witness: number, header: Envelope, nowMs: number): Outcome {
    const { author, epoch } = header;
    const { archive, standings } = this.referee;
    const { schedule } = this.referee.match;
    const awaited = this.awaited.get(this.key(header));
    const known = archive.get(author, epoch) ?? awaited?.header;
    if (known?.sameHeader(header)) {
      if (awaited && awaited.witnesses.length < WITNESSES_KEPT) awaited.witnesses.push(witness);
      return 'nothing';
    }
    const kept = known
      ? !standings.isConvicted(author)
      : archive.history(author).wants(epoch) && !schedule.isEarly(epoch, nowMs);
    if (!kept) return 'nothing';
    this.outbox.verified();
    if (!header.authentic) return 'forged';
    if (known) this.referee.convict(equivocation(known, header));
    else this.awaited.set(this.key(header), { header, witnesses: [witness] });
    return 'nothing';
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
    return epoch * this.referee.match.capacity + author;
  }
}
