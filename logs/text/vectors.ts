// Engines print a position as one cell, as Unity's "(1.0, 2.0, 3.0)". This gives each part a column.
import { parseCells, SEPARATORS } from './cells.js';
import { meaningOf } from './names.js';

const NUMBER = String.raw`(?:[-+]?[\d.]+(?:e[-+]?\d+)?|nan)`;
const VECTOR = new RegExp(String.raw`"?[([] *(${NUMBER}(?: *, *${NUMBER}){1,3}) *[)\]]"?`, 'gi');
const LINES_TO_LOOK_AT = 40;

/** What rewrites the text of a table whose positions are such cells. Undefined for any other. */
export function vectorSplitter(head: string): ((text: string) => string) | undefined {
  const lines = head.split('\n', LINES_TO_LOOK_AT).filter((line) => line.trim() !== '');
  const first = lines.findIndex((line) => line.search(VECTOR) >= 0);
  const heading = lines[first - 1] as string | undefined;
  const separator = SEPARATORS.find((one) => heading?.includes(one));
  if (!heading || !separator) return undefined;

  const cellsOf = (line: string): string[] => parseCells(line, separator).rows[0];
  const axesOf = (_: string, parts: string): string =>
    `\0${'xyzw'.slice(0, parts.split(',').length)}`;
  const shapes = cellsOf(lines[first].replace(VECTOR, axesOf));
  const names = cellsOf(heading);
  const axes = names.map((_, i) => [...(shapes[i]?.trim().split('\0')[1] ?? '')]);
  const widen = (
    cells: string[],
    partOf: (cell: string, axis: string, at: number) => string,
  ): string[] =>
    cells.flatMap((cell, i) =>
      axes[i].length > 0 ? axes[i].map((axis, at) => partOf(cell, axis, at)) : cell,
    );
  // The axis goes before a unit in brackets.
  const split = widen(names, (name, axis) => name.replace(/(?=\s*[[(]|\s*$)/, `.${axis}`));
  const isX = (name: string): boolean => meaningOf(name).role === 'x';
  if (names.some(isX) || !split.some(isX)) return undefined;

  const lineOf = (cells: string[]): string =>
    cells.map((cell) => `"${cell.replaceAll('"', '""')}"`).join(separator);
  const vectors = axes.filter((one) => one.length > 0).length;
  const rewrite = (line: string): string => {
    if (line === heading) return lineOf(split);
    if (line.match(VECTOR)?.length === vectors)
      return line.replace(VECTOR, (_, parts: string) => parts.split(/ *, */).join(separator));
    // A position is empty, or some text only looks like one.
    const cells = line === '' ? [] : cellsOf(line);
    if (cells.length !== names.length) return line;
    return lineOf(
      widen(cells, (cell, _, at) => cell.replace(/[()[\] ]/g, '').split(',')[at] ?? ''),
    );
  };
  return (text) => text.split('\n').map(rewrite).join('\n');
}
