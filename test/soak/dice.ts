import { randomFor } from '../../sim/scenario/random.js';

/** Seeded choices. */
export class Dice {
  readonly random: () => number;

  constructor(seed: number, purpose: string) {
    this.random = randomFor(seed, purpose);
  }

  chance(share: number): boolean {
    return this.random() < share;
  }

  between(min: number, max: number): number {
    return Number((min + this.random() * (max - min)).toFixed(3));
  }

  /** Both ends included. */
  whole(min: number, max: number): number {
    return min + Math.floor(this.random() * (max - min + 1));
  }

  pick<T>(options: readonly T[]): T {
    return options[this.whole(0, options.length - 1)];
  }

  times<T>(min: number, max: number, make: () => T): T[] {
    return Array.from({ length: this.whole(min, max) }, make);
  }
}
