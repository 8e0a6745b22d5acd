import type { Bytes } from '../protocol/crypto.js';

export type Standing = 'clear' | 'suspected' | 'convicted';

/** What a peer did that might be the network's fault, and so can never convict. */
export type Suspicion =
  | 'late'
  | 'early'
  | 'no-commitment'
  | 'no-reveal'
  | 'uncounted-vote'
  | 'unfetchable'
  | 'junk'
  | 'uncited';

const SUSPICION_EPOCHS = 3;

/** Every peer's standing, in one peer's eyes. */
export class Standings {
  /** For each convicted peer, as a packet. A majority's verdict has none. */
  private readonly proofs = new Map<number, Bytes | undefined>();
  private readonly suspectedUntil = new Map<number, number>();

  of(peer: number): Standing {
    if (this.isConvicted(peer)) return 'convicted';
    return this.suspectedUntil.has(peer) ? 'suspected' : 'clear';
  }

  isConvicted(peer: number): boolean {
    return this.proofs.has(peer);
  }

  proofAgainst(peer: number): Bytes | undefined {
    return this.proofs.get(peer);
  }

  get convictions(): number {
    return this.proofs.size;
  }

  get proven(): number[] {
    return [...this.proofs.keys()].filter((peer) => this.proofAgainst(peer)).sort((a, b) => a - b);
  }

  get suspected(): number[] {
    return [...this.suspectedUntil.keys()];
  }

  convict(peer: number, proof?: Bytes): void {
    this.proofs.set(peer, proof);
    this.suspectedUntil.delete(peer);
  }

  /** True if the peer was clear until now. */
  suspect(peer: number, epoch: number): boolean {
    const before = this.of(peer);
    if (before !== 'convicted') this.suspectedUntil.set(peer, epoch + SUSPICION_EPOCHS);
    return before === 'clear';
  }

  /** Returns the peers that are clear again. */
  wearOff(epoch: number): number[] {
    const cleared = this.suspected.filter((peer) => this.suspectedUntil.get(peer)! <= epoch);
    for (const peer of cleared) this.suspectedUntil.delete(peer);
    return cleared;
  }
}
