/** Stands for a figure with nothing to count. */
export const NONE = '–';
export const NOT_REACHED = 'not reached';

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

export function bitRate(bitsPerSecond: number): string {
  const [size, unit] =
    bitsPerSecond >= 1e9
      ? [1e9, 'Gbit/s']
      : bitsPerSecond >= 1e6
        ? [1e6, 'Mbit/s']
        : [1e3, 'kbit/s'];
  return `${figure(bitsPerSecond / size)} ${unit}`;
}

export function plural(number: number, noun: string): string {
  return `${number} ${noun}${number === 1 ? '' : 's'}`;
}

/** For a table or a plot that has intervals, or could be expected to. */
export function intervalNote(runs: number): string {
  return runs > 1
    ? 'Intervals are 95%, from how the runs differ. A share of segments, votes, ticks, packets or pairs has none at 0% or 100%.'
    : 'One run gives no intervals: pool several seeds, with --runs, before you trust a figure.';
}

/** As in 0.52–0.61 s. `format` may end each figure with a unit. */
export function range(
  [low, high]: readonly [number, number | null],
  format: (value: number) => string,
): string {
  if (high === null) return `${format(low)} or more`;
  return `${format(low).replace(/( [a-zA-Z/]+|%)$/, '')}–${format(high)}`;
}

/** A percentile of the time to convict, which too many escapes leave without a value. */
export function timeToConvict(value: number | null, cheaters: number | null): string {
  return value === null && cheaters ? NOT_REACHED : seconds(value);
}

export function rateWithInterval(
  share: number | null,
  interval: readonly [number, number] | null,
): string {
  return interval ? `${percent(share)} (${range(interval, percent)})` : percent(share);
}
