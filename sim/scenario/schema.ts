import { z } from 'zod';
import { kernelEntry, moduleOptions, modulePath } from '../../games/plug-ins/entries.js';
import { KERNEL_NAMES } from '../../games/race/kernels/registry.js';
import { DEFAULT_TARGETS } from '../../games/race/charter.js';
import { RACE_LIMITS } from '../../games/race/limits.js';
import { DEFAULT_SHIP, DEFAULT_WORLD, RANGES } from '../../games/race/physics/limits.js';
import { contactLag, MAX_SECONDS, PODIUM, SETTINGS, type Settings } from '../../games/settings.js';
import { formOf } from '../../io/form.js';
import { quoted } from '../../io/input-error.js';
import {
  ACCELERATION,
  choice,
  DENSITY,
  FORCE,
  FREQUENCY,
  keys,
  keyword,
  LENGTH,
  list,
  Misfit,
  NUMBER,
  quantity,
  quantityForm,
  quantityOr,
  RATE,
  reading,
  readQuantity,
  section,
  share,
  SHARE,
  splitUnit,
  spread,
  taking,
  text,
  TIME,
  vector,
  whole,
} from '../../io/values.js';
import { LATENCY_KINDS } from '../../logs/latencies.js';
import { LIMITS } from '../../protocol/limits.js';
import { SECTOR_SIZES } from '../../protocol/sectors.js';
import { cheater, isGameCheat, moduleCheater, type Cheater } from '../adversaries/cheats.js';
import { count } from '../adversaries/keys.js';
import { BASELINE_NAMES } from '../baselines/architectures.js';
import { corruptReferee, fault, server, type CorruptReferee, type Fault } from './adversaries.js';
import { refereeBackends, worldBackend } from './backend.js';
import {
  bandwidth,
  DEFAULT_QUEUE_S,
  DELAYS,
  linkClass,
  lossBurst,
  queue,
  type LinkClass,
} from './links.js';
import { moduleIn, valueAt } from './module-name.js';
import { surroundingKeys } from './surroundings.js';
import { tracks } from './tracks.js';

export const SCENARIO_FORMAT = 1;
const MOST_HUMANS = 32;
const MOST_LINK_CLASSES = 64;
export const CHECK_TIMES = { min: 0, max: 10 };

const format = reading(
  (value) => {
    if (value === SCENARIO_FORMAT || value === `${SCENARIO_FORMAT}`) return SCENARIO_FORMAT;
    throw new Misfit(`this version reads scenario format ${SCENARIO_FORMAT}, not ${quoted(value)}`);
  },
  { const: SCENARIO_FORMAT },
);

/** A time, or else the path of a table. */
const latency = reading(
  (value) => {
    const isPath =
      typeof value === 'string' &&
      (/[/\\]|\.[a-z]+$/i.test(value) || splitUnit(value)[0] === undefined);
    return isPath ? value : readQuantity(value, TIME, DELAYS);
  },
  quantityForm(TIME, DELAYS),
  { type: 'string', pattern: '^\\D|[/\\\\]|\\.[A-Za-z]+$' },
);

const budget = quantityOr('unlimited', 'a budget; give samples a second', RATE, {
  min: 0,
  max: 1e9,
});

export const MOST_PROCESSES = 64;
const processes = quantityOr('auto', 'a number of processes; give one', NUMBER, {
  min: 1,
  max: MOST_PROCESSES,
  whole: true,
});
const threads = quantityOr('auto', 'a number of threads; give one', NUMBER, {
  min: 1,
  max: 64,
  whole: true,
});

export const TIME_SCALES = { min: 0.001, max: 1 };
const timeScale = reading(
  (value) => {
    const scale = readQuantity(value, SHARE, { min: -Infinity, max: Infinity });
    if (scale >= TIME_SCALES.min && scale <= TIME_SCALES.max) return scale;
    const times = scale > 1 && scale <= 1 / TIME_SCALES.min ? scale : 4;
    throw new Misfit(
      `this is the speed of the match's clock, from ${TIME_SCALES.min} to 1, which is real time; ` +
        `to play ${times} times slower, write ${Number((1 / times).toPrecision(3))}`,
    );
  },
  quantityForm(SHARE, TIME_SCALES),
);

const nearTerms = keys({ colluders: count.unwrap().prefault('10%'), bound: share.default(0.01) });

const churnTerms = keys({
  joins: quantity(FREQUENCY, { min: 0, max: 100 }).default(0),
  stay: quantityOr('forever', 'a stay; give a time', TIME, {
    min: 0.1,
    max: MAX_SECONDS,
  }).default('forever'),
  abrupt: share.default(0),
});

/** `off` is there so that a sweep can compare, and leaves no trace in the resolved scenario. */
function orOff<Terms>(terms: z.ZodType<Terms>): z.ZodOptional<z.ZodType<Terms | undefined>> {
  return taking({ const: 'off' }, formOf(terms))
    .transform((value): unknown => (keyword(value) === 'off' ? undefined : (value ?? undefined)))
    .pipe(terms.optional())
    .optional();
}

const gravity = { min: -RANGES.maxAcceleration, max: RANGES.maxAcceleration };
const thrust = spread(FORCE, { min: 0, max: 1e15 }).optional();

const shape = {
  format: format.default(SCENARIO_FORMAT),
  name: text.optional(),
  seed: whole(0, Number.MAX_SAFE_INTEGER).default(1),
  peers: whole(2, LIMITS.peers).default(16),
  humans: whole(0, MOST_HUMANS).optional(),
  duration: SETTINGS.duration.default(30),
  churn: orOff(churnTerms),
  time_scale: timeScale.optional(),
  game: section({
    module: modulePath.optional(),
    options: moduleOptions.optional(),
    tick_rate: SETTINGS.tickRate,
    epoch: SETTINGS.epoch,
    targets: whole(1, RACE_LIMITS.targets).default(DEFAULT_TARGETS),
    course: choice('course', ['shared', 'scattered']).default('shared'),
    contact_lag: contactLag.optional(),
  }),
  physics: section({
    gravity: vector(ACCELERATION, gravity).default(DEFAULT_WORLD.gravity),
    bounds: vector(LENGTH, RANGES.bounds).default(DEFAULT_WORLD.bounds),
    drag: quantity(RATE, RANGES.drag).default(DEFAULT_WORLD.drag),
    ...surroundingKeys,
    backend: worldBackend.optional(),
  }),
  ships: section({
    radius: spread(LENGTH, { min: 0.01, max: 1000 }).default(DEFAULT_SHIP.radius),
    density: spread(DENSITY, { min: 0.001, max: 1e6 }).default(DEFAULT_SHIP.density),
    engine_thrust: thrust,
    bow_thrust: thrust,
  }),
  tracks: tracks.optional(),
  network: section({
    transport: choice('transport', ['libp2p', 'virtual']).default('libp2p'),
    spread: choice('way to spread', ['auto', 'direct', 'relayed']).default('auto'),
    latency: latency.default(0),
    latency_kind: choice('kind of latency', LATENCY_KINDS).optional(),
    colluder_region: text.optional(),
    jitter: quantity(TIME, DELAYS).default(0),
    loss: share.default(0),
    loss_burst: lossBurst.default(1),
    duplicates: share.default(0),
    reordering: share.default(0),
    bandwidth,
    queue: queue.default(DEFAULT_QUEUE_S),
    links: list(linkClass, MOST_LINK_CLASSES).prefault([]),
    update_rate: SETTINGS.updateRate,
    sectors: choice('setting', ['auto', 'on', 'off']).default('auto'),
    sector_size: quantity(LENGTH, SECTOR_SIZES).optional(),
    witnesses: whole(2, LIMITS.witnesses).optional(),
    signatures: choice('kind of signature', ['real', 'modelled']).default('real'),
    processes: processes.default('auto'),
    threads: threads.default('auto'),
    time_scale: timeScale.default(1),
    faults: list(fault).prefault([]),
  }),
  referees: section({
    seats: SETTINGS.seats,
    hidden_seats: SETTINGS.hiddenSeats,
    near_seats: orOff(nearTerms),
    keepers: whole(1, LIMITS.keepers).optional(),
    sample_rate: SETTINGS.sampleRate,
    tally: choice('tally', ['proof', 'majority']).default('proof'),
    penalty: choice('penalty', ['eject', 'none']).default('eject'),
    kernels: list(kernelEntry, RACE_LIMITS.kernels).prefault(KERNEL_NAMES),
    budget: budget.default('unlimited'),
    podium: PODIUM,
    backend: refereeBackends.default('auto'),
    check_time: quantity(TIME, CHECK_TIMES).default(0),
  }),
  cheaters: list(cheater).prefault([]),
  corrupt_referees: list(corruptReferee).prefault([]),
  baselines: list(choice('baseline', BASELINE_NAMES)).prefault([]),
  server,
  expect: list(text).prefault([]),
};

export const schema = section(shape);

/** The schema for this data. A game's own cheats are known only once it is run, so any name may be one. */
export function schemaFor(data: unknown): typeof schema {
  if (moduleIn(data) === undefined) return schema;
  const names = [valueAt(data, ['cheaters'])]
    .flat()
    .map((entry) => keyword(valueAt(entry, ['cheat'])));
  const own = names
    .filter((cheat) => typeof cheat === 'string')
    .filter((cheat) => isGameCheat({ cheat }));
  return section({ ...shape, cheaters: list(moduleCheater([...new Set(own)])).prefault([]) });
}

/** Each value sound by itself, and in SI units. */
export type Parsed = z.output<typeof schema>;

/** With nothing left to work out: counts are numbers, and paths are absolute. It loads as it is. */
export type Scenario = RaceScenario | ModuleScenario;

type RaceKey = 'physics' | 'ships' | 'tracks' | 'humans';

export interface ModuleScenario
  extends Omit<RaceScenario, RaceKey | 'game'>, Partial<Record<RaceKey, undefined>> {
  /** `module` is a path, or a bundled game's name. */
  game: Required<Omit<Parsed['game'], 'targets' | 'course'>>;
}

export interface RaceScenario extends Omit<
  Parsed,
  'game' | 'cheaters' | 'corrupt_referees' | 'network' | 'referees' | 'time_scale'
> {
  name: string;
  game: Omit<Parsed['game'], 'module' | 'options' | 'contact_lag'> & { module?: undefined };
  network: Omit<Parsed['network'], 'faults' | 'links'> & { faults: Fault[]; links: LinkClass[] };
  referees: Omit<Parsed['referees'], 'near_seats'> & {
    seats: number;
    hidden_seats: number;
    near_seats?: { colluders: number; bound: number };
  };
  cheaters: Cheater[];
  corrupt_referees: CorruptReferee[];
}

/** Seats that are not yet resolved count as 0. */
export function settingsOf(scenario: Parsed | Scenario): Settings {
  const { duration, game, network, referees } = scenario;
  return {
    duration,
    tickRate: game.tick_rate,
    epoch: game.epoch,
    updateRate: network.update_rate,
    seats: referees.seats ?? 0,
    hiddenSeats: referees.hidden_seats ?? 0,
    sampleRate: referees.sample_rate,
  };
}
