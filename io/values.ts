// The kinds of value in a scenario, as zod schemas whose messages say what would be right.
import { z } from 'zod';
import { quoted } from './input-error.js';
import { folded, mayBeThousands, parseWritten, plainDigits } from './spelling.js';
import { unknown } from './suggest.js';

export interface Dimension {
  name: string;
  /** Each unit's size in SI. The first is the SI unit itself. */
  units: Record<string, number>;
}

export const TIME: Dimension = {
  name: 'a time',
  units: { s: 1, ms: 1e-3, us: 1e-6, min: 60, h: 3600 },
};
export const LENGTH: Dimension = { name: 'a length', units: { m: 1, mm: 1e-3, cm: 1e-2, km: 1e3 } };
export const ACCELERATION: Dimension = {
  name: 'an acceleration',
  units: { 'm/s²': 1, 'm/s2': 1, 'm/s^2': 1, g: 9.80665 },
};
export const SPEED: Dimension = { name: 'a speed', units: { 'm/s': 1, 'km/h': 1 / 3.6 } };
export const FORCE: Dimension = { name: 'a force', units: { N: 1, kN: 1e3, MN: 1e6 } };
export const DENSITY: Dimension = {
  name: 'a density',
  units: { 'kg/m³': 1, 'kg/m3': 1, 'kg/m^3': 1, 'g/cm3': 1e3 },
};
export const RATE: Dimension = { name: 'a rate', units: { Hz: 1, '/s': 1 } };
export const FREQUENCY: Dimension = {
  name: 'a rate',
  units: { '/s': 1, '/min': 1 / 60, '/h': 1 / 3600 },
};
export const BIT_RATE: Dimension = {
  name: 'a bandwidth',
  units: {
    'bit/s': 1,
    'kbit/s': 1e3,
    'Mbit/s': 1e6,
    'Gbit/s': 1e9,
    kbps: 1e3,
    Mbps: 1e6,
    Gbps: 1e9,
  },
};
export const SHARE: Dimension = { name: 'a share', units: { '': 1, '%': 0.01 } };
export const NUMBER: Dimension = { name: 'a number', units: { '': 1 } };

export interface Range {
  min: number;
  max: number;
  whole?: boolean;
}

/** A value that is wrong, and why. */
export class Misfit extends Error {}

/** The number that starts `text`, if any, and what follows it. Throws a Misfit if it could be two. */
export function splitUnit(text: string): [number | undefined, string] {
  const [, digits, unit] = /^([-+]?(?:[\d.]|(?<=\d)[, '’](?=\d))*(?:e[-+]?\d+)?)\s*(.*)$/is.exec(
    plainDigits(text),
  )!;
  if (digits.includes(',') && mayBeThousands(digits)) {
    throw new Misfit(
      `the comma in ${quoted(text)} could mark decimals or thousands; write ${digits.replace(',', '.')} or ${digits.replace(',', '')}`,
    );
  }
  return [parseWritten(digits, '.') ?? parseWritten(digits, ','), unit];
}

/** In any case, except that mN must not pass for MN, nor MBps for Mbps. */
function symbolOf(unit: string, symbols: readonly string[]): string | undefined {
  const loose = unit.toLowerCase().replace('μ', 'u');
  if (loose.endsWith('bps') && unit.includes('B')) return undefined;
  return symbols.find((symbol) =>
    symbol === 'MN' ? symbol === unit : symbol.toLowerCase() === loose,
  );
}

/** A word as it is compared with the names that a key takes. Any other value is left as it is. */
export function keyword(value: unknown): unknown {
  return typeof value === 'string' ? folded(value) : value;
}

/** Throws a Misfit. */
export function readSwitch(value: unknown): boolean {
  const word = typeof value === 'string' ? folded(value) : quoted(value);
  if (['true', 'yes', 'on', '1'].includes(word)) return true;
  if (['false', 'no', 'off', '0'].includes(word)) return false;
  throw new Misfit(`${quoted(value)} is neither true nor false`);
}

/** In SI. Throws a Misfit. */
export function readQuantity(
  value: unknown,
  { name, units }: Dimension,
  { min, max, whole }: Range,
): number {
  const symbols = Object.keys(units);
  const named = symbols.filter((symbol) => symbol !== '');
  const [number, unit] = typeof value === 'string' ? splitUnit(value) : [value, ''];
  const symbol = unit === '' ? symbols[0] : symbolOf(unit, symbols);
  if (typeof number !== 'number' || !Number.isFinite(number) || symbol === undefined) {
    const advice = named.length > 0 ? `; give a number, bare or with ${named.join(', ')}` : '';
    throw new Misfit(`${quoted(value)} is not ${name}${advice}`);
  }
  // Rounded, so that 35% is 0.35 and not 0.35000000000000003.
  const si = unit === '' ? number : Number((number * units[symbol]).toPrecision(15));
  if (whole && !Number.isInteger(si)) throw new Misfit(`${quoted(value)} is not a whole number`);
  if (si < min || si > max) {
    const range =
      name === SHARE.name
        ? `from ${min} to ${max}, or ${100 * min}% to ${100 * max}%`
        : `from ${min} to ${max} ${symbols[0]}`.trim();
    const bare = unit === '' && symbols[0] !== '' ? ` (a bare number is in ${symbols[0]})` : '';
    throw new Misfit(`${quoted(value)} is out of range; it must be ${range}${bare}`);
  }
  return si;
}

/** For editors: the JSON Schema of what a reader takes. */
export type Form = z.core.JSONSchema.JSONSchema;

/** A schema from a function that returns the value or throws a Misfit. It takes any of `forms`. */
export function reading<T>(read: (value: unknown) => T, ...forms: Form[]): z.ZodType<T> {
  return taking(...forms).transform((value, context) => {
    try {
      return read(value);
    } catch (error) {
      if (!(error instanceof Misfit)) throw error;
      context.addIssue({ code: 'custom', message: error.message });
      return z.NEVER;
    }
  });
}

/** Lets any value through to be read, and tells editors which forms will pass. */
export function taking(...forms: Form[]): z.ZodUnknown {
  return z.unknown().meta(forms.length > 1 ? { anyOf: forms } : { ...forms[0] });
}

/** A bare number, or text with a unit. */
export function quantityForm({ name, units }: Dimension, { min, max, whole }: Range): Form {
  const symbols = Object.keys(units).filter((symbol) => symbol !== '');
  const number: Form = { type: whole ? 'integer' : 'number', minimum: min, maximum: max };
  if (symbols.length === 0) return number;
  const unit = symbols.join('|').replaceAll('^', '\\^');
  const text: Form = {
    type: 'string',
    title: `${name}, in ${symbols.join(', ')}`,
    pattern: `^[-+]?(\\d+\\.?\\d*|\\.\\d+)([eE][-+]?\\d+)? *(${unit})?$`,
  };
  return { anyOf: [number, text] };
}

export const text = reading(
  (value) => {
    if (typeof value === 'number' || (typeof value === 'string' && value !== ''))
      return String(value);
    throw new Misfit(`${quoted(value)} is not a piece of text`);
  },
  { type: 'string', minLength: 1 },
  { type: 'number' },
);

/** A quantity, or one keyword. `what` completes the message "… is not". */
export function quantityOr<Word extends string>(
  word: Word,
  what: string,
  dimension: Dimension,
  range: Range,
): z.ZodType<number | Word> {
  return reading(
    (value) => {
      if (keyword(value) === word) return word;
      if (typeof value === 'string' && splitUnit(value)[0] === undefined)
        throw new Misfit(`${quoted(value)} is not ${what}, or ${word}`);
      return readQuantity(value, dimension, range);
    },
    { const: word },
    quantityForm(dimension, range),
  );
}

export function quantity(dimension: Dimension, range: Range): z.ZodType<number> {
  return reading((value) => readQuantity(value, dimension, range), quantityForm(dimension, range));
}

export function whole(min: number, max: number): z.ZodType<number> {
  return quantity(NUMBER, { min, max, whole: true });
}

export const share = quantity(SHARE, { min: 0, max: 1 });

/** One value for all, or `[min, max]` to draw each from. */
export function spread(dimension: Dimension, range: Range): z.ZodType<number | [number, number]> {
  const one = quantityForm(dimension, range);
  const read = (value: unknown): number | [number, number] => {
    if (!Array.isArray(value)) return readQuantity(value, dimension, range);
    const [low, high] = value.map((end) => readQuantity(end, dimension, range));
    if (value.length !== 2 || low > high)
      throw new Misfit(
        `${quoted(value)} is not a range; write [min, max], with a point for decimals`,
      );
    return [low, high];
  };
  return reading(read, one, { type: 'array', items: one, minItems: 2, maxItems: 2 });
}

export function vector(dimension: Dimension, range: Range): z.ZodType<[number, number, number]> {
  const component = quantity(dimension, range);
  return z.tuple(
    [component, component, component],
    'this takes three values, as [x, y, z], with a point for decimals',
  );
}

export function choice<const Name extends string>(
  kind: string,
  names: readonly Name[],
): z.ZodType<Name> {
  const read = (value: unknown): Name => {
    const name = names.find((known) => keyword(known) === keyword(value));
    if (name === undefined) throw new Misfit(unknown(kind, value, names));
    return name;
  };
  return reading(read, { enum: [...names] });
}

export function list<Item extends z.ZodType>(item: Item, most = 256): z.ZodType<z.output<Item>[]> {
  const items = z.array(item, 'this takes a list, as [a, b] or as lines that start with "- "');
  return z
    .preprocess((value) => value ?? [], items.max(most, `this list takes at most ${most} entries`))
    .meta({ type: ['array', 'null'] });
}

/** A mapping that refuses unknown keys. */
export function keys<Shape extends z.ZodRawShape>(
  shape: Shape,
): z.ZodObject<Shape, z.core.$strict> {
  const known = Object.keys(shape);
  return z.strictObject(shape, {
    error: (issue) =>
      issue.code === 'unrecognized_keys'
        ? strayKey(issue.keys[0], known)
        : `${quoted(issue.input)} is not a set of keys; this takes ${known.join(', ')}`,
  });
}

function strayKey(key: string, known: readonly string[]): string {
  // YAML reads { factor: 1,5 } as two keys.
  if (!/^\d/.test(key)) return unknown('key', key, known);
  return `unknown key ${quoted(key)}; between braces a comma ends a value, so a decimal needs a point`;
}

/** Keys that all have defaults, and so may be left out together. */
export function section<Shape extends z.ZodRawShape>(
  shape: Shape,
): z.ZodType<z.output<z.ZodObject<Shape>>> {
  return z
    .preprocess((value) => value ?? {}, keys(shape))
    .meta({ type: ['object', 'null'] })
    .prefault({});
}

type Variant = z.ZodObject<z.ZodRawShape, z.core.$strict>;

/** Entries whose other keys depend on the name under `key`. */
export function variants<const Options extends readonly [Variant, ...Variant[]]>(
  key: string,
  options: Options,
): z.ZodType<z.output<Options[number]>> & { options: Options } {
  const names = options.flatMap((option) => [
    ...(option.shape[key] as z.ZodLiteral<string>).values,
  ]);
  const union = z.discriminatedUnion(key, options, {
    error: ({ input }) => {
      const entry =
        typeof input === 'object' && input !== null ? (input as Record<string, unknown>) : {};
      if (entry[key] !== undefined) return unknown(key, entry[key], names);
      return `this entry needs the key "${key}", with one of: ${names.join(', ')}`;
    },
  });
  const named = (entry: unknown): unknown =>
    typeof entry === 'object' && entry !== null && key in entry
      ? { ...entry, [key]: keyword((entry as Record<string, unknown>)[key]) }
      : entry;
  return Object.assign(z.preprocess(named, union), { options });
}
