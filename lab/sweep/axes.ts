import { isSeq, parseDocument } from 'yaml';
import { InputError, quoted } from '../../io/input-error.js';
import { splitUnit } from '../../io/values.js';

export const MOST_POINTS = 10_000;

/** A `--vary` flag: a key, and the YAML text of each value. */
export interface Variation {
  flag: string;
  key: string;
  labels: string[];
}

/** `A,B,C`, where each is a YAML value or a range, as in `0..28:4` or `10%..50%:20%`. */
export function parseVariation(flag: string, key: string, text: string): Variation {
  const refuse = (problem: string): InputError => new InputError({ source: flag }, problem);
  // Parsed as a YAML list, so that a comma within a value does not split it.
  const list = `[${text}]`;
  const { contents, errors } = parseDocument(list, { prettyErrors: false, logLevel: 'silent' });
  if (errors.length > 0 || !isSeq(contents) || contents.items.length === 0) {
    throw refuse(
      'these are not values; write them as in 3,5,7 or 0..28:4 or "[thrust],[thrust, replay]"',
    );
  }
  const labels = contents.items.flatMap((item) => {
    const label = list.slice(item.range?.[0], item.range?.[1]).trim();
    return /^[-+]?\.?\d[^/\\]*?(\/(s|min|h)\s*)?\.\.[-+\s]*\.?\d/.test(label)
      ? expand(label, refuse)
      : label;
  });
  const repeated = labels.find((label, i) => labels.indexOf(label) !== i);
  if (repeated !== undefined) throw refuse(`${quoted(repeated)} is there twice`);
  return { flag, key, labels };
}

function expand(range: string, refuse: (problem: string) => Error): string[] {
  const parts = range.split(/\.\.|:/).map(splitUnit);
  const [from, to, step] = [parts[0][0], parts[1][0], parts.length > 2 ? parts[2][0] : 1];
  const units = new Set(parts.map(([, unit]) => unit).filter((unit) => unit !== ''));
  if (
    parts.length > 3 ||
    from === undefined ||
    to === undefined ||
    step === undefined ||
    units.size > 1
  ) {
    throw refuse(
      `${quoted(range)} is not a range; write FROM..TO:STEP in one unit, as in 0..100ms:20`,
    );
  }
  if (step <= 0 || to < from) throw refuse(`${quoted(range)} must go up, by a step above 0`);
  const count = Math.floor((to - from) / step + 1e-9) + 1;
  if (count > MOST_POINTS)
    throw refuse(`${quoted(range)} has ${count} values, and the most is ${MOST_POINTS}`);
  if (count === 1 && to > from)
    throw refuse(`${quoted(range)} has one value; give a smaller step, as in 0.1..0.9:0.2`);
  // Rounded, so that 0.1 + 0.2 is 0.3.
  const scale = Math.max(Math.abs(from), Math.abs(to), step);
  const decimals = Math.min(100, Math.max(0, 12 - Math.ceil(Math.log10(scale))));
  return Array.from(
    { length: count },
    (_, i) => `${Number((from + i * step).toFixed(decimals))}${[...units].join('')}`,
  );
}
