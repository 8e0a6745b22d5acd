import { encodePacket } from '../../protocol/codec.js';
import type { Bytes } from '../../protocol/crypto.js';
import type { Notice } from '../../protocol/generated/wire.js';
import type { Referee } from '../../referee/referee.js';
import type { Outbox } from '../machine.js';

/** Peers compare whom they have convicted, so that a proof gets past neighbours who will not relay it. */
export class ConvictionSync {
  private said?: { convictions: number; proven: number[]; asking?: Bytes; answering?: Bytes };
  /** The partners that have shown that they hold all the proofs that are held here. */
  private readonly upToDate = new Set<number>();

  /** `partners` are those that it makes sure of before the match ends. */
  constructor(
    private readonly referee: Referee,
    private readonly outbox: Outbox,
    private readonly partners: () => readonly number[],
  ) {}

  compareWith(peers: readonly number[]): void {
    const said = this.current();
    said.asking ??= encodePacket({ notice: { convicted: said.proven } });
    this.outbox.push({ type: 'publish', bytes: said.asking, to: peers });
  }

  heard(from: number, { convicted, answer }: Notice): void {
    const said = this.current();
    if (this.partners().includes(from) && covers(convicted, said.proven)) this.upToDate.add(from);
    if (answer) return;
    said.answering ??= encodePacket({ notice: { convicted: said.proven, answer: true } });
    this.outbox.push({ type: 'send', to: from, bytes: said.answering });
  }

  /** Tells each partner that may lack a proof. False if there is none. */
  notifyLagging(): boolean {
    if (this.current().proven.length === 0) return false;
    const behind = this.partners().filter(
      (peer) => !this.upToDate.has(peer) && !this.referee.standings.isConvicted(peer),
    );
    if (behind.length > 0) this.compareWith(behind);
    return behind.length > 0;
  }

  private current(): NonNullable<typeof this.said> {
    const { standings } = this.referee;
    if (this.said?.convictions === standings.convictions) return this.said;
    this.upToDate.clear();
    return (this.said = { convictions: standings.convictions, proven: standings.proven });
  }
}

/** Both are in order. */
function covers(theirs: readonly number[], ours: readonly number[]): boolean {
  let found = 0;
  for (const peer of theirs) if (peer === ours[found]) found++;
  return found === ours.length;
}
