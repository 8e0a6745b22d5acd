/** What an adversary really did. Only the harness reads it, and only to score the run. */
export interface Misbehaviour {
  /** `cheat` and `lie` can be proved; `mischief` cannot. */
  kind: 'cheat' | 'lie' | 'mischief';
  peer: number;
  what: string;
  atMs: number;
  /** For a cheat in movement: the epoch of the segment that holds it. */
  segment?: number;
}

/** Marks a peer whose record was lost with its machine. No rate counts it. */
export const UNREPORTED = 'unreported';

/** The injector's record. Adversaries write it as they act, and no kernel has a say in it. */
export class Truth {
  readonly misbehaviours: Misbehaviour[] = [];
  private readonly last = new Map<string, Misbehaviour>();

  /** A cheat that goes on through a segment is recorded once, at its first tick. */
  record(misbehaviour: Misbehaviour): void {
    const key = `${misbehaviour.peer}/${misbehaviour.kind}`;
    if (misbehaviour.segment !== undefined && this.last.get(key)?.segment === misbehaviour.segment)
      return;
    this.last.set(key, misbehaviour);
    this.misbehaviours.push(misbehaviour);
  }

  /** When each peer first did something of this kind. */
  firstMs(kind: Misbehaviour['kind']): Map<number, number> {
    const first = new Map<number, number>();
    for (const { peer, atMs } of this.misbehaviours.filter(
      (misbehaviour) => misbehaviour.kind === kind,
    )) {
      first.set(peer, Math.min(atMs, first.get(peer) ?? Infinity));
    }
    return first;
  }
}
