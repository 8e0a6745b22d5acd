export interface Fraction {
  part: number;
  whole: number;
  /** The most independent trials that `whole` can stand for, where that is fewer. */
  trials?: number;
}

export function sum<T>(all: readonly T[], of: (one: T) => number): number {
  return all.reduce((total, one) => total + of(one), 0);
}

export function shareOf<T>(all: readonly T[], test: (one: T) => boolean): Fraction {
  return { part: all.filter(test).length, whole: all.length };
}
