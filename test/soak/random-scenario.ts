import { KERNEL_NAMES } from '../../games/race/kernels/registry.js';
import { packageFile } from '../../io/package-file.js';
import {
  behaviourOf,
  CHEAT_NAMES,
  hides,
  isGameCheat,
  type Cheater,
} from '../../sim/adversaries/cheats.js';
import { LIE_NAMES } from '../../sim/adversaries/lies.js';
import { FAULT_NAMES } from '../../sim/scenario/adversaries.js';
import { parseScenario } from '../../sim/scenario/load.js';
import type { Scenario } from '../../sim/scenario/schema.js';
import { Dice } from './dice.js';
import { PADDED_HOPPER } from './fuzz-packets.js';

const SPEED_ZONE = packageFile('scenarios', 'kernels', 'speed-zone.js');
/** One seed in this many has sectors. */
const SECTORS_EVERY = 5;
/** As many others have churn. */
const CHURN_EVERY = 5;
const CHEATS_OF_CONTACT = ['fake-bounce', 'ghost', 'uncited'];
const behaviour = (cheat: string): ReturnType<typeof behaviourOf> =>
  behaviourOf({ cheat } as Cheater);
/** Those that any match allows. */
const PLAIN_CHEATS = CHEAT_NAMES.filter(
  (cheat) =>
    (behaviour(cheat).needs ?? 'controls') === 'controls' && !CHEATS_OF_CONTACT.includes(cheat),
);

/** A small, hostile match: any cheats, lies and faults, under any rules with the proof tally. Unless told, the seed decides on `sectors` and `churn`. */
export function randomScenario(
  seed: number,
  sectors?: boolean,
  churn = seed % CHURN_EVERY === 4,
): Scenario {
  const dice = new Dice(seed, 'soak');
  const peers = dice.whole(3, 12);
  const epoch = dice.pick([0.2, 0.5, 1]);
  const duration = epoch * dice.between(5, 20);
  const seats = dice.whole(1, Math.min(5, peers - 1));
  const sometimes = (max: number): number => (dice.chance(0.4) ? dice.between(0, max) : 0);
  // Only where every packet comes on time is an honest peer sure to be punctual.
  const calm = dice.chance(0.3);
  const unlessCalm = (max: number): number => (calm ? 0 : sometimes(max));
  const moment = (): number => dice.between(0, 0.8 * duration);
  const window = (): object => {
    const start = moment();
    return dice.chance(0.3) ? { start, stop: start + 0.01 + moment() } : { start };
  };

  const dishonest = dice.whole(0, peers - 1);
  const cheaters = Math.min(dishonest, dice.whole(0, 5));
  const commonLie = dice.pick(LIE_NAMES);
  const lie = (): string =>
    dice.chance(0.5) ? dice.pick(['acquit', commonLie]) : dice.pick(LIE_NAMES);

  const scenario = {
    name: `soak-${seed}`,
    seed,
    peers,
    duration,
    game: { epoch, tick_rate: dice.pick([10, 20, 40]), course: dice.pick(['shared', 'scattered']) },
    physics: {
      gravity: dice.chance(0.5) ? [0, 0, -9.81] : dice.times(3, 3, () => dice.between(-15, 15)),
      bounds: dice.times(3, 3, () => dice.pick([50, 200, 1000])),
      drag: sometimes(1),
    },
    // An engine that is weak for its ship keeps it bouncing off the walls.
    ships: dice.chance(0.3) ? { radius: [2, 4], engine_thrust: [5000, 12_000] } : {},
    network: {
      transport: 'virtual',
      latency: dice.between(0, 0.3 * epoch),
      jitter: sometimes(calm ? 0.15 * epoch : epoch),
      loss: unlessCalm(0.3),
      duplicates: sometimes(0.2),
      reordering: unlessCalm(0.2),
      spread: dice.pick(['direct', 'direct', 'relayed']),
      faults: dice.times(0, 3, () => randomFault(dice, peers, duration)),
    },
    referees: {
      seats,
      hidden_seats: dice.whole(0, Math.min(2, peers - 1 - seats)),
      sample_rate: dice.pick([0.1, 0.5, 0.5, 1, 1]),
      penalty: dice.pick(['eject', 'eject', 'none']),
      kernels: dice.pick([['thrust', 'reach', 'replay'], ['thrust', 'reach'], ['replay']]),
      podium: dice.pick([0, 1, 3, 3, 'all']),
      backend: 'simd',
    },
    cheaters: dice.times(cheaters, cheaters, () => ({
      cheat: dice.pick(PLAIN_CHEATS),
      ...window(),
      ...(dice.chance(0.2) && { when: 'friendly-committee' }),
      ...(dice.chance(0.3) && { lie: lie() }),
    })),
    corrupt_referees: dice.times(dishonest - cheaters, dishonest - cheaters, () => ({
      lie: lie(),
      ...(dice.chance(0.3) && window()),
      ...(dice.chance(0.3) && { relay: false }),
    })),
  };
  // On dice of their own, so that a seed that draws neither keeps its match.
  const more = new Dice(seed, 'soak/rules');
  const { referees, game } = scenario;
  const epochs = Math.floor(duration / epoch);
  Object.assign(
    referees,
    more.chance(0.35) && { budget: game.tick_rate * more.between(0, seats + 2) },
    more.chance(0.35) && { kernels: changingKernels(more, epochs) },
  );
  const updates = new Dice(seed, 'soak/update-rate');
  if (updates.chance(0.3)) {
    Object.assign(scenario.network, {
      update_rate: updates.whole(1, Math.min(20, game.tick_rate)),
    });
    for (const cheater of scenario.cheaters)
      if (updates.chance(0.4)) cheater.cheat = updates.pick(['false-update', 'head-start']);
  }
  const crowd = new Dice(seed, 'soak/collisions');
  if (crowd.chance(0.3)) {
    Object.assign(scenario.physics, randomSurroundings(crowd));
    // A ship can now be flung faster than the plug-in allows.
    referees.kernels = crowd.pick([
      KERNEL_NAMES,
      ['thrust', 'reach', 'contact'],
      ['thrust', 'replay'],
    ]);
    for (const cheater of scenario.cheaters)
      if (crowd.chance(0.5)) cheater.cheat = crowd.pick(CHEATS_OF_CONTACT);
    if (!churn && cheaters >= 2 && crowd.chance(0.4)) {
      scenario.cheaters.pop();
      Object.assign(scenario.cheaters[0], { cheat: 'phantom', count: 2 });
    }
  }
  const apart = new Dice(seed, 'soak/sectored');
  if (sectors ?? (seed % SECTORS_EVERY === 1 || seed % (SECTORS_EVERY * CHURN_EVERY) === 4)) {
    // With so few keepers and witnesses, even a dozen peers are mostly strangers.
    const sizes = { sector_size: apart.pick([64, 100, 400]), witnesses: apart.pick([2, 4, 8]) };
    Object.assign(scenario.network, { sectors: 'on', spread: 'auto', ...sizes });
    Object.assign(referees, { keepers: apart.whole(1, apart.pick([2, peers - 1])) });
    for (const cheater of scenario.cheaters) if (apart.chance(0.15)) cheater.cheat = 'false-sector';
  }
  const cunning = new Dice(seed, 'soak/cunning');
  for (const cheater of scenario.cheaters) {
    if (behaviour(cheater.cheat).move && cunning.chance(0.3))
      Object.assign(cheater, { hide: true });
    if (cheater.cheat === 'head-start')
      Object.assign(cheater, { lead: epoch * cunning.between(0.1, 4) });
    if (!cunning.chance(0.3)) continue;
    const lead = cunning.chance(0.5) ? epoch * cunning.between(0, 3) : 0;
    Object.assign(cheater, { strategy: 'erratic', strategy_lead: lead });
  }
  const equipment = new Dice(seed, 'soak/links');
  if (equipment.chance(0.25)) Object.assign(scenario.network, randomLinks(equipment, peers));
  if (equipment.chance(0.15))
    Object.assign(referees, { check_time: epoch * equipment.pick([0.01, 0.1, 0.5, 2]) });
  if (churn) Object.assign(scenario, randomChurn(new Dice(seed, 'soak/churn'), peers, duration));
  return parseScenario(JSON.stringify(scenario), scenario.name).scenario;
}

/** From ample to far too narrow for the envelopes alone. */
function randomLinks(dice: Dice, peers: number): object {
  const rate = (): string => `${Math.round(peers * 10 ** dice.between(0.3, 2.5))} kbit/s`;
  const link = (): object => ({
    bandwidth: {
      ...(dice.chance(0.8) && { up: rate() }),
      ...(dice.chance(0.5) && { down: rate() }),
    },
    queue: dice.pick([0.05, 0.25, 2]),
    loss_burst: dice.pick([1, 1, 4, 20]),
  });
  const slow = (): object => ({ ...link(), count: 1, loss: dice.pick([0, 0.1]) });
  return { ...(dice.chance(0.6) && link()), links: dice.times(0, 2, slow) };
}

/** From a trickle to a roster that is replaced twice over. Some matches go on until those who vanished are given up. */
function randomChurn(dice: Dice, peers: number, flight: number): object {
  const duration = dice.chance(0.2) ? flight + dice.between(15, 25) : flight;
  return {
    duration,
    churn: {
      joins: (peers * dice.between(0, 2)) / duration,
      stay: dice.chance(0.1) ? 'forever' : duration * dice.between(0.3, 2),
      abrupt: dice.pick([0, 0.5, 0.5, 1]),
    },
  };
}

/** Tight enough that most ships hit something. */
function randomSurroundings(dice: Dice): object {
  const sun = { radius: dice.between(2, 8), gravity: dice.between(0.5, 3) };
  const moon = {
    position: [15, 0, dice.between(-5, 5)],
    radius: 3,
    gravity: dice.between(1, 60),
    orbits: 0,
  };
  const wells = [sun, moon].slice(0, dice.whole(0, 2));
  const belt = wells.length > 0 && dice.chance(0.6) && { belt: [12, 22], thickness: 15 };
  return {
    bounds: dice.times(3, 3, () => dice.pick([50, 50, 80])),
    collisions: true,
    restitution: dice.pick([0, 0.5, 1]),
    contact_lag: dice.whole(1, 3),
    wells,
    asteroids: dice.times(0, 1, () => ({ count: dice.whole(1, 20), radius: [0.5, 5], ...belt })),
  };
}

/** The match in two to four stretches, each with its own kernels. */
function changingKernels(dice: Dice, epochs: number): object[] {
  const changes = dice.times(1, 3, () => dice.whole(1, epochs - 1));
  const starts = [...new Set([0, ...changes])].sort((a, b) => a - b);
  return starts.flatMap((first, i) => {
    const term = {
      first_epoch: first,
      last_epoch: i + 1 < starts.length ? starts[i + 1] - 1 : undefined,
    };
    // No legal flight in these arenas is so fast, but a teleport can be.
    const zone = { module: SPEED_ZONE, options: { radius: 1000, speed: dice.whole(650, 750) } };
    const [thrust, reach, replay] = KERNEL_NAMES.map((kernel) => ({ kernel }));
    const kernels = dice.pick<object[]>([
      [thrust],
      [reach, replay],
      [replay],
      [zone],
      [thrust, zone],
    ]);
    return kernels.map((kernel) => ({ ...kernel, ...term }));
  });
}

function randomFault(dice: Dice, peers: number, duration: number): object {
  const fault = dice.pick(FAULT_NAMES);
  const start = dice.between(0, duration);
  return {
    fault,
    count: dice.whole(1, Math.ceil(peers / 2)),
    start,
    // Most faults are over when the flight is. The rest never end.
    duration: dice.chance(0.1) ? 3600 : dice.between(0, duration - start),
    ...(fault === 'clock-skew' && { offset: dice.between(-8, 8) }),
    ...(fault === 'clock-drift' && { factor: dice.between(0.5, 2) }),
  };
}

/** The seed's scenario, played in hopper: with small states or with snapshots. */
export function randomModuleScenario(seed: number, sectors?: boolean, churn?: boolean): Scenario {
  const dice = new Dice(seed, 'soak/module');
  const { game, referees, cheaters, ...race } = randomScenario(seed, sectors, churn);
  const scenario = {
    ...race,
    ...{ physics: undefined, ships: undefined },
    game: {
      module: dice.pick(['hopper', PADDED_HOPPER]),
      epoch: game.epoch,
      tick_rate: game.tick_rate,
      contact_lag: dice.whole(1, 3),
    },
    referees: { ...referees, kernels: [], backend: 'js' },
    cheaters: cheaters.map((cheater) => {
      if (!isGameCheat(cheater)) return cheater;
      const { count, start, stop, when, lie, strategy, strategy_lead } = cheater;
      const kept = { count, start, stop, when, lie, strategy, strategy_lead, hide: hides(cheater) };
      // Each of these leaves a mark on the state. One that is undone within an epoch would be legal.
      return { ...kept, cheat: dice.pick(['speed', 'phantom-coin', 'no-cooldown']) };
    }),
  };
  return parseScenario(JSON.stringify(scenario), scenario.name).scenario;
}
