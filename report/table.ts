import Table from 'cli-table3';
import type { Colors } from 'picocolors/types.js';

/** The first `labels` columns are text, and the rest are figures. */
export function drawTable(head: string[], rows: string[][], colors: Colors, labels = 1): string {
  const table = new Table({
    head: head.map((title) => colors.bold(title)),
    colAligns: head.map((_, column) => (column < labels ? 'left' : 'right')),
    style: { head: [], border: [], compact: true },
  });
  table.push(...rows);
  return table.toString();
}
