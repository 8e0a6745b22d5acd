import type { PeerResult } from '../../../sim/score/result.js';

/** With its place in the result, by which events name it. */
export interface Peer extends PeerResult {
  index: number;
}

/** What it was told to do. */
export function partOf({ cheat, lie }: PeerResult): string {
  return [cheat, lie].filter((part) => part !== null).join(' + ') || 'honest';
}

/** Whether its verdicts count. A peer whose recording breaks the limits was told to do nothing. */
export function isJudge({ cheat, lie }: PeerResult): boolean {
  return lie === null && (cheat === null || cheat === 'track');
}

/** When it first did something that can be proved. */
export function offenceOf({ cheated_at_s, lied_at_s }: PeerResult): number | null {
  const first = Math.min(cheated_at_s ?? Infinity, lied_at_s ?? Infinity);
  return first === Infinity ? null : first;
}

export function escaped(peer: PeerResult): boolean {
  return offenceOf(peer) !== null && peer.standing !== 'convicted';
}

/** Wrong verdicts first, so that no cap on a list hides one behind those that are right. */
export function byInterest(a: Peer, b: Peer): number {
  const rank = (peer: Peer): number =>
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
