import { LIMITS } from '../../protocol/limits.js';
import { oddsFor, type Seating } from '../../protocol/odds.js';
import { MAX_UNSECTORED } from '../../sim/scenario/sectors.js';
import { catchChance } from '../../sim/score/theory.js';

/** The time allowed for a segment to reach its seats, and a proof everyone, in epochs. */
const TRAVEL_EPOCHS = 0.5;

export interface Goal {
  peers: number;
  /** How many of the others cover for the cheater, by acquitting or by abstaining. */
  colluders: number;
  chance: number;
  withinEpochs: number;
}

export interface RatedSeating extends Seating {
  /** How many of a cheater's segments are audited in time. */
  segments: number;
  /** The chance that one of those segments is caught, if the cheater cheats on every tick. */
  chance: number;
  /** The same, if it cheats only when all of its public seats collude. Null if they never can. */
  patientChance: number | null;
  /** The mean number of referees who judge a segment. */
  votes: number;
}

/**
 * From a segment's first tick to the end of its audit. With sectors, a hidden seat may ask for the
 * segment only once its call is out, an epoch later.
 */
export function auditEpochs(peers: number): number {
  return (peers > MAX_UNSECTORED ? 2 : 1) + TRAVEL_EPOCHS;
}

/** How many segments in a row are audited in time, if the cheat starts on the first tick of one. */
export function segmentsWithin(withinEpochs: number, peers: number): number {
  return Math.max(0, 1 + Math.floor(withinEpochs - auditEpochs(peers) + 1e-9));
}

export function rateSeating(
  { peers, colluders, withinEpochs }: Goal,
  seating: Seating,
): RatedSeating {
  const { seats, hiddenSeats, sampleRate } = seating;
  const segments = segmentsWithin(withinEpochs, peers);
  const inTime = (patient: boolean): number =>
    1 - (1 - catchChance(peers, seating, colluders, patient)) ** segments;
  return {
    ...seating,
    segments,
    chance: inTime(false),
    patientChance: colluders >= seats ? inTime(true) : null,
    votes: sampleRate * seats + hiddenSeats * oddsFor(peers, seating).coin,
  };
}

export function worstChance({ chance, patientChance }: RatedSeating): number {
  return Math.min(chance, patientChance ?? 1);
}

/** No lower sample rate could meet the goal, even with every referee honest. */
function leastRate({ peers, chance, withinEpochs }: Goal): number {
  return 1 - (1 - chance) ** (1 / segmentsWithin(withinEpochs, peers));
}

/** The seating with the fewest votes that meets the goal against both cheaters, or else the likeliest to. */
export function cheapest(goal: Goal): RatedSeating {
  const meets = (choice: RatedSeating): boolean => worstChance(choice) >= goal.chance;
  const choices: RatedSeating[] = [];
  for (let seats = 1; seats <= Math.min(LIMITS.seats, goal.peers - 1); seats++) {
    // Every public seat votes on every audit, so no seating with more seats can be cheaper.
    const fewest = Math.min(...choices.filter(meets).map(({ votes }) => votes));
    if (seats * leastRate(goal) >= fewest) break;
    for (
      let hiddenSeats = 0;
      hiddenSeats <= Math.min(LIMITS.hiddenSeats, goal.peers - 1 - seats);
      hiddenSeats++
    ) {
      const at = (percent: number): RatedSeating =>
        rateSeating(goal, { seats, hiddenSeats, sampleRate: percent / 100 });
      // The chance rises with the rate.
      let [low, high] = [meets(at(100)) ? 1 : 100, 100];
      while (low < high) {
        const middle = (low + high) >> 1;
        if (meets(at(middle))) high = middle;
        else low = middle + 1;
      }
      choices.push(at(low));
    }
  }
  const byCost = choices.filter(meets).sort((a, b) => a.votes - b.votes);
  return byCost[0] ?? choices.sort((a, b) => worstChance(b) - worstChance(a))[0];
}
