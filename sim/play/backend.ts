import type { Backend } from '../../backends/backend.js';
import { openBackend } from '../../backends/open.js';
import { isRace, type AnyMatch } from '../../games/open.js';
import type { Scenario } from '../scenario/schema.js';

/** A module's game is judged by its own JavaScript. */
export function openBackendFor(
  { referees }: Scenario,
  match: AnyMatch,
  warn: (message: string) => void,
  open = openBackend,
): Promise<Backend> {
  return isRace(match)
    ? open(referees.backend, warn, match.game.kernelSchedule.all)
    : open('js', warn);
}
