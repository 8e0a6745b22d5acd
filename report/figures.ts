/** Stands for a figure with nothing to count. */
export const NONE = '–';

export function figure(value: number): string {
  return value.toLocaleString('en-US', { maximumSignificantDigits: 3 });
}

export function count(value: number | null): string {
  return value === null ? NONE : Math.round(value).toLocaleString('en-US');
}

/** Never rounded to 0% or 100%: "nearly all" and "all" are different findings. */
export function percent(share: number | null): string {
  if (share === null) return NONE;
  const rounded = Math.round(1000 * share) / 10;
  if (rounded === 100 && share < 1) return '>99.9%';
  return rounded === 0 && share > 0 ? '<0.1%' : `${rounded}%`;
}

export function seconds(value: number | null): string {
  return value === null ? NONE : `${value.toFixed(2)} s`;
}

export function traffic(bytesPerSecond: number | null): string {
  return bytesPerSecond === null ? NONE : `${figure(bytesPerSecond / 1000)} kB/s`;
}

export function plural(number: number, noun: string): string {
  return `${number} ${noun}${number === 1 ? '' : 's'}`;
}

/** For a table or a plot that has intervals, or could be expected to. */
export function intervalNote(runs: number): string {
  return runs > 1
    ? 'Intervals are 95%, from how the runs differ. A share of segments, votes, ticks or pairs has none at 0% or 100%.'
    : 'One run gives no intervals: pool several seeds, with --runs, before you trust a rate.';
}

export function percentRange([low, high]: readonly [number, number]): string {
  return `${percent(low).slice(0, -1)}–${percent(high)}`;
}

export function rateWithInterval(
  share: number | null,
  interval: readonly [number, number] | null,
): string {
  return interval ? `${percent(share)} (${percentRange(interval)})` : percent(share);
}
