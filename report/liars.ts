import type { LiarCounts } from '../sim/score/liars.js';
import { count } from './figures.js';

export const LIAR_COLUMNS = ['Lie', 'Told to', 'Did', 'Convicted', 'Only suspected', 'Unnoticed'];

export function liarCells({ lie, referees, acted, convicted, suspected }: LiarCounts): string[] {
  const unnoticed = acted - convicted - suspected;
  return [lie, ...[referees, acted, convicted, suspected, unnoticed].map(count)];
}
