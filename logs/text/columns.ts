import { quoted } from '../../io/input-error.js';
import type { LogFile } from './log-file.js';
import { isNamed, mayBeMover, meaningOf, wordsOf, type Meaning } from './names.js';
import { isNumber } from './numbers.js';
import { ROLES, type Choices, type Role } from './options.js';
import type { Column, Table } from './table.js';
import { settleUnits } from './units.js';

/** The columns of one position. It has y, z or both. */
export interface Mover {
  /** Set where a row has several. */
  name?: string;
  x: Column;
  y?: Column;
  z?: Column;
  /** A change in one of these excuses its movement. */
  excuses: Column[];
}

export interface Columns {
  /** Without one, each row of a track is a tick. */
  t?: Column;
  id?: Column;
  movers: Mover[];
}

type Candidate = Meaning & Column;
type Found = Partial<Record<Role, Candidate>>;

/** The widths of `t,x,y,z`, of TUM and of EuRoC. */
const KNOWN_WIDTHS = [4, 8, 17];

export function labelOf({ names }: Table, index: number): string {
  return names?.[index] ? quoted(names[index]) : `column ${index + 1}`;
}

/** Which column holds what: as the user chose, and otherwise by the headings. */
export function findColumns(file: LogFile, table: Table, choices: Choices): Columns {
  return new ColumnFinder(file, table, choices).find();
}

class ColumnFinder {
  private readonly all: Candidate[];
  private readonly roles: Choices['roles'];
  /** Those that the user gave a role, and the others. */
  private readonly chosen: Found = {};
  private readonly free: Candidate[];

  constructor(
    private readonly file: LogFile,
    private readonly table: Table,
    private readonly choices: Choices,
  ) {
    this.roles = choices.roles;
    this.all = Array.from({ length: table.width }, (_, index) => ({
      ...meaningOf(table.names?.[index] ?? ''),
      index,
      label: labelOf(table, index),
    }));
    for (const role of ROLES) {
      const column = this.roles[role]?.column ?? 'none';
      if (column !== 'none') this.chosen[role] = this.lookUp(column, 'columns');
    }
    if (choices.list) this.checkList();
    const taken = Object.values(this.chosen).flatMap((column) => column?.index ?? []);
    if (new Set(taken).size < taken.length)
      this.refuse(`${file.flag('columns')} gives one column two roles`);
    this.free = this.all.filter(({ index }) => !taken.includes(index));
  }

  find(): Columns {
    const { file, table, choices, roles } = this;
    const named = !!table.names && !choices.list;
    const found = table.names || choices.list ? { ...this.chosen } : this.inOrder();
    if (named) found.t ??= this.guess('t', this.clocks);
    found.id ??= this.guess('id', this.having('id'));
    const points = named ? this.points(found) : [found];

    const [{ x, y, z }] = points;
    const degrees = (x ? [x, y, z] : this.all).find((column) => column?.role === 'degrees');
    if (degrees) {
      this.refuse(
        `${degrees.label} is an angle, and acceleration needs lengths; project latitude and longitude to metres first (to UTM, say)`,
      );
    }
    const missing = (what: string, role: Role, more = ''): never =>
      this.refuse(
        `no column was recognised as ${what}; ${this.known}; name it with ${file.withColumn(role, 'NAME')}${more}`,
      );
    if (!found.t && file.options.tickRate === undefined) {
      const ticks = `, or give ${file.flag('tickRate')} if each row of a track is a tick`;
      missing('the time', 't', x ? ticks : '');
    }
    if (!x) missing('x', 'x');
    if (!(y ?? z)) missing('y or z', 'y');

    for (const point of points) settleUnits(file, table, { ...point, t: found.t }, roles);
    const excuses = (file.options.excuse ?? []).map((name) => this.lookUp(name, 'excuse'));
    const judged = [found.t, ...points.flatMap((point) => [point.x, point.y, point.z])];
    const fatal = excuses.find((column) => judged.includes(column));
    if (fatal) this.refuse(`${file.flag('excuse')} ${fatal.label} would excuse all movement`);
    const names = points.map((point) => (points.length > 1 ? point.x!.mover : undefined));
    // A column that is named for one mover excuses no other.
    const ownerOf = ({ index }: Column): string | undefined =>
      names
        .filter((name) => ` ${this.wordsAt(index).join(' ')} `.includes(` ${name} `))
        .sort((a, b) => b!.length - a!.length)[0];
    if (named && !found.id) this.reportOtherMovers(points);
    const movers = points.map((point, i) => ({
      name: names[i],
      x: point.x!,
      y: point.y,
      z: point.z,
      excuses: excuses.filter((column) => (ownerOf(column) ?? names[i]) === names[i]),
    }));
    return { t: found.t, id: found.id, movers };
  }

  private wordsAt(index: number): string[] {
    return wordsOf(this.table.names?.[index] ?? '');
  }

  /** Beside `home_x`, a `keeper_x` and `keeper_y` may be another mover, though its name is unknown. */
  private reportOtherMovers(points: Found[]): void {
    const { file, table } = this;
    const ownerAt = (index: number, axis: string): string | undefined => {
      const words = this.wordsAt(index);
      return words.length === 2 && words[1] === axis && mayBeMover(words[0]) ? words[0] : undefined;
    };
    if (!points.every(({ x }) => x!.mover || ownerAt(x!.index, 'x'))) return;
    const judged = points.map(({ x }) => x!.index);
    for (const { index, label } of this.all.filter((one) => !judged.includes(one.index))) {
      const owner = ownerAt(index, 'x');
      const y = owner && this.all.find((one) => ownerAt(one.index, 'y') === owner);
      if (!y) continue;
      const problem = `${label} may be another mover, and was left out; judge it with ${file.flag('columns')} x=${index + 1},y=${y.index + 1}`;
      // Where several movers were found, they would be taken for all.
      if (points.length > 1) file.warnUnread(problem, table.line);
      else file.warn(problem, table.line);
    }
  }

  private refuse(problem: string): never {
    throw this.file.error(problem, this.table.line);
  }

  private get known(): string {
    const { all, table } = this;
    const listed = all.slice(0, 20).map(({ label }) => label);
    return table.names
      ? `the columns are ${listed.join(', ')}${all.length > 20 ? ', ...' : ''}`
      : `the file has ${table.width} columns and no heading`;
  }

  /** By its name, or its number from 1. */
  private lookUp(column: string, option: 'columns' | 'excuse'): Candidate {
    const { all, table, known } = this;
    if (/^\d+$/.test(column))
      return all[+column - 1] ?? this.refuse(`no column ${column}; ${known}`);
    const exact = all.filter(({ index }) => table.names?.[index] === column);
    const alike = all.filter(({ index }) => isNamed(table.names?.[index] ?? '', column));
    const matches = exact.length > 0 ? exact : alike;
    if (matches.length > 1) {
      this.refuse(
        `several columns are called ${quoted(column)}; give ${this.file.flag(option)} the number of one`,
      );
    }
    return matches[0] ?? this.refuse(`no column is called ${quoted(column)}; ${known}`);
  }

  private checkList(): void {
    const { chosen, table } = this;
    // The fourth of four headings may be the player.
    const { z } = chosen;
    if (z && !chosen.id && !/^\d+$/.test(this.roles.z?.column ?? '')) {
      const isText = !table.firstRows.some((row) => isNumber(row[z.index] ?? ''));
      if (z.role === 'id' || isText) [chosen.id, chosen.z] = [z, undefined];
    }
    for (const role of ROLES) {
      const column = chosen[role];
      if (column?.rank === 0 && ROLES.some((other) => other !== role && other === column.role)) {
        this.refuse(
          `${this.file.flag('columns')} as a list takes ${column.label} for ${role}; say which is which, as in t=NAME,x=NAME,y=NAME`,
        );
      }
    }
  }

  /** For a file with no heading. */
  private inOrder(): Found {
    const { file, table, free } = this;
    const found = { ...this.chosen };
    if (found.t && found.x && (found.y ?? found.z)) return found;
    const option = file.flag('columns');
    const open = ROLES.slice(0, 4).filter((role) => !this.roles[role]);
    if (!table.tum && !KNOWN_WIDTHS.includes(free.length + 4 - open.length))
      this.refuse(`${this.known}; name them in their order, as in ${option} id,t,x,y,z`);
    open.forEach((role, i) => (found[role] = free[i]));
    if (open.length > 0 && !table.tum)
      file.warn(
        `with no heading, the columns were taken in the order t, x, y, z; ${option} says otherwise`,
      );
    return found;
  }

  private having(role: Meaning['role']): Candidate[] {
    return this.free.filter((column) => column.role === role);
  }

  private get clocks(): Candidate[] {
    const ticks = this.having('t').filter(({ unit }) => unit === 'ticks');
    return this.file.options.timeUnit === 'ticks' && ticks.length > 0 ? ticks : this.having('t');
  }

  /** The best of `candidates`, unless the user has chosen. */
  private guess(role: Role, candidates: Candidate[]): Candidate | undefined {
    if (this.roles[role]) return this.chosen[role];
    const [first, second] = candidates.toSorted((a, b) => a.rank - b.rank);
    if (second && second.rank === first.rank && role !== 'id') {
      const name = this.table.names![first.index];
      const choice = name === this.table.names![second.index] ? first.index + 1 : name;
      this.refuse(
        `both ${first.label} and ${second.label} could be ${role === 't' ? 'the time' : role}; choose, as with ${this.file.withColumn(role, choice)}`,
      );
    }
    return first;
  }

  /** One position, or one for each mover that the headings name. */
  private points({ id }: Found): Found[] {
    const xs = this.having('x').toSorted((a, b) => a.rank - b.rank);
    // Beside a player's column, a lesser position is what all see, such as the ball's.
    const movers = xs.filter(({ mover, rank }) => mover && (!id || rank === xs[0].rank));
    const isWide =
      !this.roles.x &&
      movers.length > 1 &&
      xs.every(({ mover, rank }) => mover || rank > xs[0].rank) &&
      new Set(movers.map(({ mover }) => mover)).size === movers.length &&
      movers.every((x) => [...this.beside(x, 'y'), ...this.beside(x, 'z')].length > 0);
    if (!isWide) return [this.pointAt(this.guess('x', xs))];
    return movers
      .sort((a, b) => a.index - b.index)
      .map((x) => ({
        x,
        y: this.guess('y', this.beside(x, 'y')),
        z: this.guess('z', this.beside(x, 'z')) ?? this.beside(x, 'height').at(0),
      }));
  }

  private beside(x: Candidate | undefined, axis: 'y' | 'z' | 'height'): Candidate[] {
    return this.having(axis).filter(({ stem }) => stem === x?.stem);
  }

  private pointAt(x: Candidate | undefined): Found {
    const [y, given] = (['y', 'z'] as const).map((axis) => {
      const ofSamePoint = this.beside(x, axis);
      const unowned = this.having(axis).filter(({ rank }) => rank < 2);
      return this.guess(axis, ofSamePoint.length > 0 ? ofSamePoint : unowned);
    });
    const z = given ?? (y && this.guess('z', this.having('height')));
    const missing = y ? 'z' : 'y';
    // In football, `down` is a count.
    const isMeasured = ({ index }: Column): boolean =>
      this.table.firstRows.some((row) => /\d[.,]\d/.test(row[index] ?? ''));
    const third = [...this.having('height'), ...this.having('down').filter(isMeasured)].at(0);
    if (third && x && !y !== !z && !this.roles[missing]) {
      this.refuse(
        `${third.label} may be the third coordinate; give ${this.file.withColumn(missing, third.index + 1)} if it is, or ${missing}=none`,
      );
    }
    return { x, y, z };
  }
}
