// Engines print a position as one cell, as Unity's "(1.0, 2.0, 3.0)". This gives each part a column.
import { parseCells, SEPARATORS } from './cells.js';
import { meaningOf } from './names.js';

const NUMBER = String.raw`[-+]?[\d.]+(?:e[-+]?\d+)?`;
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
  const split = names.flatMap((name, i) => {
    const [, axes] = shapes[i]?.trim().split('\0') ?? [];
    // The axis goes before a unit in brackets.
    return axes ? [...axes].map((axis) => name.replace(/(?=\s*[[(]|\s*$)/, `.${axis}`)) : name;
  });
  const isX = (name: string): boolean => meaningOf(name).role === 'x';
  if (names.some(isX) || !split.some(isX)) return undefined;
  const wider = split.map((name) => `"${name.replaceAll('"', '""')}"`).join(separator);
  return (text) =>
    text
      .replaceAll(heading, () => wider)
      .replace(VECTOR, (_, parts: string) => parts.split(/ *, */).join(separator));
}
