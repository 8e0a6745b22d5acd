import { LENGTH_UNITS, TIME_UNITS, unitNamed, type Role } from './options.js';

/** What a column's heading says of it. */
export interface Meaning {
  role?: Role | 'height' | 'down' | 'degrees';
  /** Of several columns for one role, the lowest rank is taken. */
  rank: number;
  /** What the coordinates of one point have in common: `pos` in `pos_x`. */
  stem: string;
  /** Whose position it is, if the heading says: `ball` in `ball_pos_x`. */
  mover?: string;
  /** A short name, or the heading's own words where we know no such unit. */
  unit?: string;
}

const oneOf = (words: string): RegExp => new RegExp(`^(${words.replaceAll(' ', '|')})$`);

const PLAYERS =
  'player client entity agent user actor mover peer track character pawn avatar bot drone driver vehicle robot object steam account';
const PLAYER = new RegExp(
  `^(${PLAYERS.replaceAll(' ', '|')})(id|id64|uid|uuid|guid|index|idx|no|nr|num|number)?(name)?$`,
);
const TIME = oneOf('t ts time times timestamp stamp datetime elapsed epoch unixtime gametime');
const TICK = /^(game|server|sim)?(tick|frame)s?(id|no|nr|num|number|index|idx|count)?$/;
const NOT_A_CLOCK = oneOf(
  'delta dt step zone diff duration offset left remaining to per last prev frame ping x y z',
);
const POSITION = oneOf('pos position loc location coord coords coordinate coordinates translation');
const PLACE = oneOf('p t rs r pose field transform world global map origin center centre utm');
const WHOSE = oneOf(PLAYERS);
/** Words that tell the movers of one row apart. */
const MOVER = /^(ball|puck|car|ship|home|away|team|opponent|enemy|rival|\p{L}*\d+)$/u;
const NOT_A_POSITION = oneOf(
  'v vel velocity speed a acc accel acceleration q quat quaternion rot rotation orientation angular delta d diff err error std sigma var cov covariance target goal aim look camera cam mouse cursor prev previous last start spawn',
);
const NAMED_AXES: [RegExp, Meaning['role']][] = [
  [/^east(ing)?$/, 'x'],
  [/^north(ing)?$/, 'y'],
  [oneOf('height altitude alt up elevation elev'), 'height'],
  [oneOf('down depth'), 'down'],
  [oneOf('lat latitude lon lng long longitude'), 'degrees'],
];

export function wordsOf(heading: string): string[] {
  return heading
    .replace(/(\p{Ll})(\p{Lu})/gu, '$1 $2')
    .toLowerCase()
    .replace(/\b(?:(p|t|pos|position|loc|coord)([xyz])|([xyz])(pos|coord))(?![a-z])/g, '$1$3 $2$4')
    .split(/[^\p{L}\d]+/u)
    .filter(Boolean);
}

export function meaningOf(given: string): Meaning {
  const heading = given.normalize('NFKC');
  const bracket = /[[(]\s*(?:in\s+(?=\w))?([^\])]*?)\s*[\])]\s*$/.exec(heading);
  const words = wordsOf(heading.slice(0, bracket?.index));

  const player = PLAYER.exec(words.join(''));
  if (player) return { role: 'id', rank: player[3] ? 1 : 0, stem: '' };
  if (/^(id|uid|uuid|guid|name|nick|nickname|displayname)$/.test(words.join('')))
    return { role: 'id', rank: words[0].endsWith('id') ? 2 : 3, stem: '' };
  if (TICK.test(words.join(''))) return { role: 't', rank: 3, stem: '', unit: 'ticks' };

  let unit = bracket?.[1] ? (unitNamed(bracket[1]) ?? bracket[1]) : undefined;
  const suffix = unitNamed(words.at(-1) ?? '');
  if (suffix !== undefined) {
    unit ??= suffix;
    words.pop();
    if (words.at(-1) === 'in') words.pop();
  }
  return { rank: 0, stem: '', unit, ...(asCoordinate(words, unit) ?? asClock(words, unit)) };
}

function asCoordinate(words: string[], unit?: string): Partial<Meaning> | undefined {
  const at = words.findIndex((word) => /^[xyz]$/.test(word) || namedAxis(word));
  if (at < 0) return undefined;
  const role = namedAxis(words[at]) ?? (words[at] as Role);
  const others = words.filter((_, i) => i !== at);
  // A unit with seconds in it is that of a speed or an acceleration.
  const perTime = unit !== undefined && (TIME_UNITS.includes(unit) || /[/\s]s|\/h/.test(unit));
  if (perTime || others.some((word) => NOT_A_POSITION.test(word))) return {};
  const stem = others.join(' ');
  const owner = others.filter((word) => !POSITION.test(word) && !PLACE.test(word));
  const meaning = { role, stem, mover: owner.join(' ') };
  if (owner.every((word) => WHOSE.test(word))) return meaning;
  if (role === 'degrees' || others.some((word) => POSITION.test(word)))
    return { ...meaning, rank: 1 };
  const isMover = owner.every((word) => WHOSE.test(word) || MOVER.test(word));
  return isMover && role === words[at] ? { ...meaning, rank: 2 } : {};
}

export function mayBeMover(word: string): boolean {
  return !NOT_A_POSITION.test(word);
}

function namedAxis(word: string): Meaning['role'] {
  return NAMED_AXES.find(([name]) => name.test(word))?.[1];
}

function asClock(words: string[], unit?: string): Partial<Meaning> {
  if (unit !== undefined && LENGTH_UNITS.includes(unit)) return {};
  if (TIME.test(words.join(''))) return { role: 't' };
  if (words.some((word) => NOT_A_CLOCK.test(word))) return {};
  if (words.some((word) => TIME.test(word))) return { role: 't', rank: 1 };
  const bareUnit = words.length === 0 && TIME_UNITS.includes(unit ?? '');
  return bareUnit || words.join('') === 'date' ? { role: 't', rank: 2 } : {};
}

/** Whether a heading is the one that the user typed, who may leave out its unit and its case. */
export function isNamed(heading: string, typed: string): boolean {
  const fold = (text: string): string => text.toLowerCase().replace(/[^\p{L}\d]/gu, '');
  const wanted = fold(typed);
  return wanted !== '' && [heading, heading.replace(/[[(].*/, '')].map(fold).includes(wanted);
}
