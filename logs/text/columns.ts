import { quoted } from '../../io/input-error.js';
import type { LogFile } from './log-file.js';
import { isNamed, meaningOf, type Meaning } from './names.js';
import { isNumber } from './numbers.js';
import {
  LENGTH_UNITS,
  ROLES,
  TIME_UNITS,
  type Choice,
  type Choices,
  type Role,
} from './options.js';
import type { Table } from './table.js';

export interface Column {
  index: number;
  /** As messages call it. */
  label: string;
  unit?: string;
  /** The unit comes from an option, and not from the heading. */
  unitIsGiven?: boolean;
}

export type Columns = { t: Column; x: Column } & Partial<Record<Role, Column>>;

type Candidate = Meaning & Column;

/** The widths of `t,x,y,z`, of TUM and of EuRoC. */
const KNOWN_WIDTHS = [4, 8, 17];

export function labelOf({ names }: Table, index: number): string {
  return names?.[index] ? quoted(names[index]) : `column ${index + 1}`;
}

/** Which column holds what: as the user chose, and otherwise by the headings. */
export function findColumns(file: LogFile, table: Table, choices: Choices): Columns {
  const option = file.flag('columns');
  const refuse = (problem: string): never => {
    throw file.error(problem, table.line);
  };
  const all: Candidate[] = Array.from({ length: table.width }, (_, index) => ({
    ...meaningOf(table.names?.[index] ?? ''),
    index,
    label: labelOf(table, index),
  }));
  const listed = all.slice(0, 20).map(({ label }) => label);
  const known = table.names
    ? `the columns are ${listed.join(', ')}${all.length > 20 ? ', ...' : ''}`
    : `the file has ${table.width} columns and no heading`;

  const lookUp = ({ column }: Choice): Candidate => {
    const exact = all.filter(({ index }) => table.names?.[index] === column);
    const alike = all.filter(({ index }) => isNamed(table.names?.[index] ?? '', column));
    const matches = exact.length > 0 ? exact : alike;
    if (/^\d+$/.test(column)) return all[+column - 1] ?? refuse(`no column ${column}; ${known}`);
    if (matches.length > 1)
      refuse(`several columns are called ${quoted(column)}; give ${option} the number of one`);
    return matches[0] ?? refuse(`no column is called ${quoted(column)}; ${known}`);
  };

  const roles = { ...choices.roles };
  const found: Partial<Record<Role, Candidate>> = {};
  for (const role of ROLES) {
    const choice = roles[role];
    if (choice && choice.column !== 'none') found[role] = lookUp(choice);
  }
  if (choices.list) {
    // The fourth of four headings may be the player.
    const { z } = found;
    if (z && !found.id && !/^\d+$/.test(roles.z?.column ?? '')) {
      const isText = !table.firstRows.some((row) => isNumber(row[z.index] ?? ''));
      if (z.role === 'id' || isText) [found.id, found.z] = [z, undefined];
    }
    for (const role of ROLES) {
      const column = found[role];
      if (column?.rank === 0 && ROLES.some((other) => other !== role && other === column.role)) {
        refuse(
          `${option} as a list takes ${column.label} for ${role}; say which is which, as in t=NAME,x=NAME,y=NAME`,
        );
      }
    }
  }
  const taken = Object.values(found).flatMap((column) => column?.index ?? []);
  if (new Set(taken).size < taken.length) refuse(`${option} gives one column two roles`);
  const free = all.filter(({ index }) => !taken.includes(index));

  const best = (role: Role, candidates: Candidate[]): Candidate | undefined => {
    const [first, second] = candidates.toSorted((a, b) => a.rank - b.rank);
    if (second?.rank === first?.rank && second && role !== 'id') {
      refuse(
        `both ${first.label} and ${second.label} could be ${role === 't' ? 'the time' : role}; choose with ${option} ${role}=NAME, or by number`,
      );
    }
    return first;
  };
  const guess = (role: Role, candidates: Candidate[]): void => {
    if (!roles[role] && !found[role]) found[role] = best(role, candidates);
  };
  const having = (role: Meaning['role']): Candidate[] => free.filter((c) => c.role === role);

  if (!table.names && !choices.list) {
    const inOrder = ROLES.slice(0, 4).filter((role) => !roles[role]);
    const usual = table.tum || KNOWN_WIDTHS.includes(free.length + 4 - inOrder.length);
    if (found.t && found.x && (found.y ?? found.z)) inOrder.length = 0;
    else if (!usual) refuse(`${known}; name them in their order, as in ${option} id,t,x,y,z`);
    inOrder.forEach((role, i) => (found[role] = free[i]));
    if (inOrder.length > 0 && !table.tum)
      file.warn(
        `with no heading, the columns were taken in the order t, x, y, z; ${option} says otherwise`,
      );
  } else if (!choices.list) {
    const ticks = having('t').filter(({ unit }) => unit === 'ticks');
    guess('t', file.options.timeUnit === 'ticks' && ticks.length > 0 ? ticks : having('t'));
    guess('x', having('x'));
    for (const axis of ['y', 'z'] as const) {
      const ofSamePoint = having(axis).filter(({ stem }) => stem === found.x?.stem);
      guess(axis, ofSamePoint.length > 0 ? ofSamePoint : having(axis));
    }
    if (found.y) guess('z', having('height'));
    const third = [...having('height'), ...having('down')].at(0);
    const missing = found.y ? 'z' : 'y';
    if (third && found.x && !found[missing] && !roles[missing] && (found.y ?? found.z)) {
      refuse(
        `${third.label} may be the third coordinate; say ${option} ${missing}=${third.index + 1} if it is, or ${missing}=none`,
      );
    }
  }
  guess('id', having('id'));

  const { t, x, y, z } = found;
  const degrees = (x ? [x, y, z] : all).find((column) => column?.role === 'degrees');
  if (degrees) {
    refuse(
      `${degrees.label} is an angle, and acceleration needs lengths; project latitude and longitude to metres first (to UTM, say)`,
    );
  }
  if (!t || !x || !(y ?? z)) {
    const [role, what] = t ? [x ? 'y' : 'x', x ? 'y or z' : 'x'] : ['t', 'the time'];
    return refuse(
      `no column was recognised as ${what}; ${known}; name it with ${option} ${role}=NAME`,
    );
  }
  settleUnits(file, table, found, roles);
  return { ...found, t, x };
}

/** A unit in `columns` comes first, then the option for all columns, then the heading's. */
function settleUnits(
  file: LogFile,
  table: Table,
  columns: Partial<Record<Role, Column>>,
  roles: Choices['roles'],
): void {
  for (const role of ['t', 'x', 'y', 'z'] as const) {
    const column = columns[role];
    if (!column) continue;
    file.refuseUndecoded(column.label, table.line);
    const option = role === 't' ? 'timeUnit' : 'lengthUnit';
    const units = role === 't' ? TIME_UNITS : LENGTH_UNITS;
    const asked = roles[role]?.unit ?? file.options[option];
    const stated = /^(utc|gmt|iso.*|unix|epoch)$/i.test(column.unit ?? '')
      ? undefined
      : column.unit;
    if (stated !== undefined && !units.includes(stated) && !asked && !table.tum) {
      throw file.error(
        `the unit of ${column.label} is not one of ${units.join(', ')}; convert it, or give ${file.flag(option)}`,
        table.line,
      );
    }
    const known = units.find((unit) => unit === stated);
    if (asked && known && asked !== known)
      file.warn(`${column.label} says ${known}, and was read in ${asked} as asked`);
    column.unit = asked ?? known;
    column.unitIsGiven = asked !== undefined;
  }
  const axes = [columns.x, columns.y, columns.z].filter((axis) => axis !== undefined);
  const unit = axes[0].unit ?? 'm';
  const [unstated, other] = [
    axes.find((a) => !a.unit),
    axes.find((a) => a.unit && a.unit !== unit),
  ];
  if (unstated && other) {
    throw file.error(
      `${other.label} is in ${other.unit}, and ${unstated.label} has no unit; give each its own, as in ${file.flag('columns')} x=NAME:m,y=NAME:m`,
      table.line,
    );
  }
  for (const axis of axes) axis.unit ??= unit;
}
