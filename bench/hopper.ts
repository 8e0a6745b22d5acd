// What a game's own shader is timed on: the segments of hopper's bots, one a second.
import { BUNDLED_GAMES } from '../games/bundled.js';
import { moduleIdOf, type ModuleMatch } from '../games/module/game.js';
import { HONEST_PLAYER, ModuleMover, type Player } from '../games/module/mover.js';
import { draws, words } from '../protocol/crypto.js';
import { arrival, HASH_ONLY, unsignedMatch, type Arrived } from './match.js';
import type { AuditLoad } from './segments.js';

export const HOPPER_TICKS = 60;
const EPOCHS = 30;

let last: AuditLoad | undefined;

/** As many segments as hold `ticks`. Their players meet nobody. */
export function hopperLoad(ticks: number): AuditLoad {
  if (last?.ticks === ticks) return last;
  const chosen = { tickRate: HOPPER_TICKS, contactLag: 2 };
  const id = moduleIdOf(HASH_ONLY, BUNDLED_GAMES.get('hopper')!, chosen);
  const rules = { tickRate: HOPPER_TICKS, ticks: EPOCHS * HOPPER_TICKS, game: id };
  const match = unsignedMatch(rules) as ModuleMatch;
  const { game } = match;
  const arrived: Arrived[] = [];
  for (let author = 0; arrived.length * HOPPER_TICKS < ticks; author++) {
    const random = draws(HASH_ONLY, words(author));
    const input: Player['input'] = (state, tick) => game.engine.bot(state, author, tick, random);
    const mover = new ModuleMover(match, author, { ...HONEST_PLAYER, input });
    for (let epoch = 0; epoch < EPOCHS && arrived.length * HOPPER_TICKS < ticks; epoch++) {
      mover.advanceTo((epoch + 1) * HOPPER_TICKS);
      const { body, claim } = mover.close(epoch);
      arrived.push(arrival({ author, epoch, ...claim }, body));
    }
  }
  const movements = arrived.map(({ header, body }) => game.decode(header, body, [])!);
  return (last = { game, ticks, arrived, movements, votes: movements.map((one) => one.judge()) });
}
