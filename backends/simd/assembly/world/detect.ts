// Both detectors return the number of pairs. If that is more than `mostPairs`, they have given up.
import { highOf, lowOf, overlaps, sweep } from './box';
import { BOXES, finest, sortBoxes } from './grid';
import { BOX_BYTES, count, LEVEL_BYTES, levels, mostPairs, swept, wordAt } from './memory';
import { clearPairs, found, tryPair } from './pairs';
import { search } from './search';

export function detect(): i32 {
  clearPairs();
  sweep();
  sortBoxes();
  for (let level = finest, finer = 0; level >= levels; level -= LEVEL_BYTES) {
    finer += wordAt(level, BOXES);
    search(finer, level);
  }
  return found;
}

export function detectAllPairs(): i32 {
  clearPairs();
  sweep();
  const end = swept + count * BOX_BYTES;
  for (let own = swept; own < end && found <= mostPairs; own += BOX_BYTES) {
    for (let box = own + BOX_BYTES; box < end; box += BOX_BYTES) {
      // A loop of its own, so that the narrow phase takes none of its registers.
      const low = lowOf(own);
      const high = highOf(own);
      while (box < end && !overlaps(low, high, box)) box += BOX_BYTES;
      if (box < end) tryPair(own, box);
    }
  }
  return found;
}
