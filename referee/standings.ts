import type { Bytes } from '../protocol/crypto.js';

export type Standing = 'clear' | 'suspected' | 'convicted';

/** What a peer did that might be the network's fault, and so can never convict. */
export type Suspicion =
  'late' | 'early' | 'no-vote' | 'unfetchable' | 'junk' | 'uncited' | 'phantom';

const SUSPICION_EPOCHS = 3;

/** Every peer's standing, in one peer's eyes. */
export class Standings {
  /** For each convicted peer: the last epoch that had ended, and the proof as a packet. A majority's verdict has none. */
  private readonly convicts = new Map<number, { epoch: number; proof?: Bytes }>();
  private readonly suspectedUntil = new Map<number, number>();
  private provenInOrder: number[] = [];

  of(peer: number): Standing {
    if (this.isConvicted(peer)) return 'convicted';
    return this.suspectedUntil.has(peer) ? 'suspected' : 'clear';
  }

  isConvicted(peer: number): boolean {
    return this.convicts.has(peer);
  }

  proofAgainst(peer: number): Bytes | undefined {
    return this.convicts.get(peer)?.proof;
  }

  convictedIn(peer: number): number {
    return this.convicts.get(peer)?.epoch ?? Infinity;
  }

  get convictions(): number {
    return this.convicts.size;
  }

  get convicted(): number[] {
    return [...this.convicts.keys()];
  }

  /** In order. It is replaced, and never changed. */
  get proven(): number[] {
    return this.provenInOrder;
  }

  get suspected(): number[] {
    return [...this.suspectedUntil.keys()];
  }

  convict(peer: number, epoch: number, proof?: Bytes): void {
    const { proven } = this;
    if (proof && !this.proofAgainst(peer))
      this.provenInOrder = proven.toSpliced(
        proven.findLastIndex((other) => other < peer) + 1,
        0,
        peer,
      );
    this.convicts.set(peer, { epoch, proof });
    this.suspectedUntil.delete(peer);
  }

  /** True if the peer was clear until now. */
  suspect(peer: number, epoch: number): boolean {
    const before = this.of(peer);
    if (before !== 'convicted') this.suspectedUntil.set(peer, epoch + SUSPICION_EPOCHS);
    return before === 'clear';
  }

  /** Returns the peers that are clear again. None is, for which the cause `remains`. */
  wearOff(epoch: number, remains: (peer: number) => boolean = () => false): number[] {
    const cleared = this.suspected.filter(
      (peer) => this.suspectedUntil.get(peer)! <= epoch && !remains(peer),
    );
    for (const peer of cleared) this.suspectedUntil.delete(peer);
    return cleared;
  }
}
