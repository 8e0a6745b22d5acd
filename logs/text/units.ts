import type { LogFile } from './log-file.js';
import { LENGTH_UNITS, TIME_UNITS, type Choices, type Role } from './options.js';
import type { Column, Table } from './table.js';

/** A unit in `columns` comes first, then the option for all columns, then the heading's. */
export function settleUnits(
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
    const asked = roles[role]?.unit ?? file.options[option]?.toString();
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
