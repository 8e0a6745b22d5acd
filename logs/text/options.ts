import { quoted } from '../../io/input-error.js';
import { parseNumber } from '../../io/spelling.js';

export interface ReadOptions {
  /** `t=stamp:ms,x=east,y=3,id=player`, or the columns in their order: `id,t,_,x,y`. */
  columns?: string;
  /** One of `TIME_UNITS`. */
  timeUnit?: string;
  /** One of `LENGTH_UNITS`, or the metres in one unit. */
  lengthUnit?: string | number;
  /** Ticks a second. With it, whole-number stamps of no stated unit are ticks, and so are rows with no stamp. */
  tickRate?: number;
  /** Of a file with no byte order mark, such as `windows-1252`. The default is UTF-8. */
  encoding?: string;
  /** Columns, by name or number. Where one differs from its track's row before, the movement is excused. */
  excuse?: readonly string[];
  /** How messages name an option. By default as a flag, such as `--columns`. */
  optionName?(option: Option): string;
  /** Stops early, with what was read. */
  signal?: AbortSignal;
}

export type Option = 'columns' | 'timeUnit' | 'lengthUnit' | 'tickRate' | 'encoding' | 'excuse';

export function nameOf(options: ReadOptions, option: Option): string {
  return options.optionName?.(option) ?? `--${option.replace(/[A-Z]/, '-$&').toLowerCase()}`;
}

export const PER_SECOND: Record<string, number> = { s: 1, ms: 1e3, us: 1e6, ns: 1e9 };
const METRES: Record<string, number> = {
  m: 1,
  dm: 0.1,
  cm: 0.01,
  mm: 0.001,
  km: 1000,
  yd: 0.9144,
  ft: 0.3048,
  in: 0.0254,
};
export const TIME_UNITS = [...Object.keys(PER_SECOND), 'ticks'];
export const LENGTH_UNITS = Object.keys(METRES);

/** Undefined unless it is one of `LENGTH_UNITS`, or a number of metres that a position can be counted in. */
export function metresIn(unit: string | number): number | undefined {
  if (LENGTH_UNITS.includes(String(unit))) return METRES[unit];
  const metres = parseNumber(String(unit)) ?? 0;
  return metres >= 1e-9 && metres <= 1e9 ? metres : undefined;
}

/** What is wrong with a `lengthUnit`, if anything. */
export function checkLengthUnit(unit: string | number): string | undefined {
  if (metresIn(unit) !== undefined) return undefined;
  return `${quoted(unit)} is not one of ${LENGTH_UNITS.join(', ')}, nor the metres in one unit, such as 0.03125`;
}

const SPELLINGS = Object.entries({
  s: /^(s|secs?|seconds?)$/,
  ms: /^(ms|msecs?|millis|milliseconds?)$/,
  us: /^([uµμ]s|[uµμ]secs?|micros|microseconds?)$/,
  ns: /^(ns|nsecs?|nanos|nanosec(ond)?s?)$/,
  ticks: /^(ticks?|frames?)$/,
  m: /^(m|met(re|er)s?)$/,
  dm: /^(dm|decimet(re|er)s?)$/,
  cm: /^(cm|centimet(re|er)s?)$/,
  mm: /^(mm|millimet(re|er)s?)$/,
  km: /^(km|kilomet(re|er)s?)$/,
  yd: /^(yds?|yards?)$/,
  ft: /^(ft|feet|foot)$/,
  in: /^(in|inch|inches)$/,
});

/** The short name of a unit of time or length, however it is spelled. */
export function unitNamed(text: string): string | undefined {
  const word = text.trim().toLowerCase();
  return SPELLINGS.find(([, spelling]) => spelling.test(word))?.[0];
}

export const ROLES = ['t', 'x', 'y', 'z', 'id'] as const;
export type Role = (typeof ROLES)[number];

/** The user's choice for a role: a column's name, its number from 1, or `none`. */
export interface Choice {
  column: string;
  unit?: string;
}

export interface Choices {
  roles: Partial<Record<Role, Choice>>;
  /** A list leaves nothing to guess. */
  list?: string[];
}

const EXAMPLE = 'write it like t=stamp:ms,x=east,y=north,z=3,id=player or like id,t,_,x,y';

/** What a `columns` text asks for, or what is wrong with it. */
export function parseColumns(text: string): Choices | string {
  const items = text.split(',').map((item) => item.trim());
  const pairs = items.filter((item) => item.includes('='));
  if (items.includes('') || (pairs.length > 0 && pairs.length < items.length))
    return `${quoted(text)} does not name columns; ${EXAMPLE}`;
  if (pairs.length > 0) return parsePairs(pairs.map((pair) => pair.split(/=(.*)/, 2)));

  const named = items.map((item) => item.split(/(?=:)/, 2));
  const isRole = (name: string): boolean => ROLES.some((role) => role === name.toLowerCase());
  if (named.every(([name]) => name === '_' || isRole(name))) {
    const choices = parsePairs(
      named.flatMap(([name, unit = ''], i) => (name === '_' ? [] : [[name, `${i + 1}${unit}`]])),
    );
    if (typeof choices === 'string') return choices;
    const { t, x, y, z } = choices.roles;
    if (!t || !x || !(y ?? z)) return `a list needs t, x, and y or z; ${EXAMPLE}`;
    return { ...choices, list: items };
  }
  if (items.length < 3 || items.length > 5 || items.includes('_'))
    return `a list of headings has three to five, for t,x,y[,z][,id]; or ${EXAMPLE}`;
  const choices = parsePairs(items.map((item, i) => [ROLES[i], item]));
  return typeof choices === 'string' ? choices : { ...choices, list: items };
}

function parsePairs(pairs: string[][]): Choices | string {
  const roles: Choices['roles'] = {};
  for (const [key, value] of pairs) {
    const word = key.trim().toLowerCase();
    const role = ROLES.find((name) => name === ({ time: 't', player: 'id' }[word] ?? word));
    if (!role) return `${quoted(key)} is not one of ${ROLES.join(', ')}; ${EXAMPLE}`;
    if (roles[role]) return `${role} is given twice`;
    const [column, suffix] = role === 'id' ? [value] : value.split(/:(?=[^:]*$)/);
    if (/^\s*0*\s*$/.test(column)) return `${role} needs a column's name, or its number from 1`;
    const unit = suffix === undefined ? undefined : unitNamed(suffix);
    const units = role === 't' ? TIME_UNITS : LENGTH_UNITS;
    if (suffix !== undefined && !units.includes(unit ?? ''))
      return `${quoted(suffix)} is not a unit for ${role}; use one of ${units.join(', ')}`;
    roles[role] = { column: column.trim(), unit };
  }
  return { roles };
}

/** What is wrong with a `columns` text, if anything. */
export function checkColumns(text: string): string | undefined {
  const choices = parseColumns(text);
  return typeof choices === 'string' ? choices : undefined;
}
