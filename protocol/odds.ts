// Every peer must get the same numbers here, so this uses only arithmetic that IEEE 754 fixes:
// no Math.pow and no Math.log.
import type { Rules } from './generated/wire.js';

export type Seating = Pick<Rules, 'seats' | 'hiddenSeats' | 'sampleRate'>;

export interface Odds {
  /** The chance that a peer with no public seat for a mover holds a hidden one. */
  hiddenSeat: number;
  /** The chance that a seat holder's coin fires. */
  coin: number;
}

export function power(base: number, exponent: number): number {
  let result = 1;
  for (let square = base, left = exponent; left > 0; left >>= 1, square *= square) {
    if (left & 1) result *= square;
  }
  return result;
}

/** Weights the coin so that at least one fires, for any segment, with probability `sampleRate`. */
export function oddsFor(peers: number, { seats, hiddenSeats, sampleRate }: Seating): Odds {
  const others = peers - 1 - seats;
  const hiddenSeat = others > 0 ? Math.min(1, hiddenSeats / others) : 0;
  if (sampleRate === 0 || sampleRate === 1) return { hiddenSeat, coin: sampleRate };
  let [low, high] = [0, 1];
  for (let i = 0; i < 52; i++) {
    const coin = (low + high) / 2;
    const called = 1 - power(1 - coin, seats) * power(1 - hiddenSeat * coin, others);
    if (called < sampleRate) low = coin;
    else high = coin;
  }
  return { hiddenSeat, coin: high };
}

/** The chance that all of a mover's seats go to colluders, if they are all in its pool of `size`. */
export function corruptChance(size: number, seats: number, colluders: number): number {
  const others = size - 1;
  let chance = 1;
  for (let taken = 0; taken < seats; taken++)
    chance *= Math.max(0, Math.min(colluders, others) - taken) / (others - taken);
  return chance;
}

/** How many trials fail before the first success, up to `most`, given a uniform draw. */
export function geometricSkip(chance: number, uniform: number, most: number): number {
  let [low, high] = [0, most];
  while (low < high) {
    const middle = (low + high + 1) >> 1;
    if (power(1 - chance, middle) > uniform) low = middle;
    else high = middle - 1;
  }
  return low;
}
