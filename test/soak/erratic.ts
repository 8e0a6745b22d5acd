// The free-form adversary. It uses only the library's hook for a strategy.
import type { Strategy } from '../../index.js';
import type { Scenario } from '../../sim/scenario/schema.js';
import { Dice } from './dice.js';

/** What it makes up its mind about. One lot for each value, so that it can shun a peer or bury an epoch for good. */
const GRAINS = [['to'], ['kind'], ['epoch'], ['to', 'kind'], ['to', 'epoch'], undefined] as const;

/** Drops, delays, hastens and redirects at random. It keeps no state, so a seed's second run is the same. */
export function erratic({ seed, peers, game }: Scenario): Strategy {
  return (message) => {
    const temper = new Dice(seed, `erratic/${message.peer}`);
    const [share, grain] = [temper.pick([0.05, 0.3, 0.7, 1]), temper.pick(GRAINS)];
    const reach = game.epoch * temper.pick([0.5, 2, 8]);
    const about = grain ? grain.map((key) => message[key]).join() : message.random();
    const dice = new Dice(seed, `erratic/${message.peer}/${about}`);
    if (!dice.chance(share)) return undefined;
    const elsewhere = (): number[] => dice.times(1, peers, () => dice.whole(0, peers - 1));
    return dice.pick<() => ReturnType<Strategy>>([
      () => 'drop',
      () => ({ delay: dice.between(0, reach) }),
      () => ({ delay: -dice.between(0, reach) }),
      () => ({ to: elsewhere() }),
      () => ({ to: elsewhere(), delay: dice.between(-reach, reach) }),
    ])();
  };
}
