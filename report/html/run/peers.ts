import type { PeerResult } from '../../../sim/score/result.js';

/** A peer's result with its index, by which events name it. */
export interface IndexedPeer extends PeerResult {
  index: number;
}

/** The cheat or lie that the scenario gave the peer. */
export function cheatOrLieOf({ cheat, lie }: PeerResult): string {
  return [cheat, lie].filter((part) => part !== null).join(' + ') || 'honest';
}

/** Whether the peer's verdicts count: it was given no cheat or lie, whatever its recording holds. */
export function isHonest({ cheat, lie }: PeerResult): boolean {
  return lie === null && (cheat === null || cheat === 'track');
}

/** When the peer first did something that can be proved. */
export function offenceOf({ cheated_at_s, lied_at_s }: PeerResult): number | null {
  const first = Math.min(cheated_at_s ?? Infinity, lied_at_s ?? Infinity);
  return first === Infinity ? null : first;
}

export function escaped(peer: PeerResult): boolean {
  return offenceOf(peer) !== null && peer.standing !== 'convicted';
}

/** Sorts wrong verdicts first, so that a shortened list never hides one. */
export function byInterest(a: IndexedPeer, b: IndexedPeer): number {
  const rank = (peer: IndexedPeer): number =>
    [
      peer.falsely_convicted,
      escaped(peer),
      peer.cheated_at_s !== null,
      peer.lied_at_s !== null,
      peer.misbehaved_at_s !== null,
      true,
    ].indexOf(true);
  return rank(a) - rank(b) || (offenceOf(a) ?? 0) - (offenceOf(b) ?? 0) || a.index - b.index;
}
