import type { Figures } from '../../sim/score/pool.js';
import { LIAR_COLUMNS, liarCells } from '../liars.js';
import type { Content } from './markup.js';
import { drawTable } from './table.js';

const FIELDS = ['lie', 'referees', 'acted', 'convicted', 'suspected'] as const;

export function drawLiars(name: string, { liars_by_kind: liars }: Figures): Content {
  if (liars.length === 0) return false;
  return drawTable({
    name: 'liars',
    head: LIAR_COLUMNS,
    labels: 1,
    rows: liars.map(liarCells),
    caption:
      'Corrupt referees, by kind of lie. The last three columns divide those that really lied. Some lies leave no proof, and can at most be suspected.',
    sheet: {
      columns: ['scenario', ...FIELDS],
      rows: liars.map((kind) => [name, ...FIELDS.map((field) => kind[field])]),
    },
  });
}
