import { committeeOf } from '../participants/matchmaker.js';
import type { Fraction } from './fraction.js';
import type { Played } from './played.js';

/** Of the segments that cheaters signed, those whose public seats were all told to lie. */
export function corruptCommittees({
  match,
  participants: { roster },
  observations,
}: Played): Fraction {
  const cheaters = [...roster.keys()].filter((peer) => roster[peer].cheating);
  const corrupt = { part: 0, whole: 0 };
  // Epochs are the outer loop, since the election caches only a few.
  for (let epoch = 0; epoch < match.schedule.playEpochs; epoch++) {
    for (const mover of cheaters) {
      if (epoch > observations.views[mover].lastPlayedEpoch || match.ticksDueIn(mover, epoch) === 0)
        continue;
      corrupt.whole++;
      if (committeeOf(roster, match, mover, epoch).every((seat) => roster[seat].lying))
        corrupt.part++;
    }
  }
  return corrupt;
}
