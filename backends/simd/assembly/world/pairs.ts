// The narrow phase, and the list of what it finds.
import { IMMOVABLE } from '../push';
import { meets } from '../touch';
import { BODY } from './box';
import { massOf, mostPairs, motionOf, pairs, placeOf, setWord, space, wordAt } from './memory';
import { MUTUAL } from './space';

/** It counts past `mostPairs`, though no more are kept. */
export let found = 0;

export function clearPairs(): void {
  found = 0;
}

export function tryPair(own: usize, box: usize): void {
  const a = wordAt(own, BODY);
  const b = wordAt(box, BODY);
  const movable = i32(massOf(a) != IMMOVABLE) + i32(massOf(b) != IMMOVABLE);
  if (movable == 0 || movable > 1 + wordAt(space, MUTUAL)) return;
  if (!meets(placeOf(a), motionOf(a), placeOf(b), motionOf(b))) return;
  if (found < mostPairs) {
    setWord(pairs, 2 * found, min(a, b));
    setWord(pairs, 2 * found + 1, max(a, b));
  }
  found++;
}
