// The INI files of Myrseth's simulator (Oslo, 2009), in the keys of a scenario.
import { massOf, RANGES } from '../../games/race/physics/limits.js';
import { length, perAxis, type Vector } from '../../games/race/physics/vector.js';
import { MAX_PEERS } from '../../games/settings.js';
import { InputError } from '../../io/input-error.js';
import {
  ACCELERATION,
  DENSITY,
  FORCE,
  LENGTH,
  Misfit,
  NUMBER,
  readQuantity,
  readSwitch,
  TIME,
  type Dimension,
  type Range,
} from '../../io/values.js';
import { LIMITS } from '../../protocol/limits.js';
import { EMPTY, refusalAt, type ScenarioDraft, type Origin, type Path } from './draft.js';
import { readIni, strayKey, type Setting } from './ini.js';
import { valueOf, type Override } from './override.js';
import { schema, type Parsed } from './schema.js';

/** Each key, and the path in a scenario that it decides. */
const PATHS = {
  'simulator.tick_duration_us': 'game.tick_rate',
  'simulator.local_clients': 'peers',
  'simulator.move_dir': 'tracks',
  'simulator.cheat_percentage': 'cheaters',
  'generator.duration': 'duration',
  'generator.targets': 'game.targets',
  'physics.gravity_x': 'physics.gravity.0',
  'physics.gravity_y': 'physics.gravity.1',
  'physics.gravity_z': 'physics.gravity.2',
  'physics.bounds_x': 'physics.bounds.0',
  'physics.bounds_y': 'physics.bounds.1',
  'physics.bounds_z': 'physics.bounds.2',
  'physics.collisions': 'physics.collisions',
  'object.minimum_radius': 'ships.radius.0',
  'object.maximum_radius': 'ships.radius.1',
  'object.mass_density': 'ships.density',
  'object.max_engine_thrust': 'ships.engine_thrust',
  'object.max_bow_thrust': 'ships.bow_thrust',
};
type Key = keyof typeof PATHS;
const KEYS = Object.keys(PATHS) as Key[];
const AXES = ['x', 'y', 'z'] as const;

const CHEATS = [
  { cheat: 'thrust-boost', thruster: 'main' },
  { cheat: 'thrust-boost', thruster: 'bow' },
  { cheat: 'no-gravity' },
  { cheat: 'fast-clock' },
];

const MICROSECONDS: Dimension = { name: 'a time', units: { us: 1, ms: 1e3, s: 1e6 } };
const PERCENT: Dimension = { name: 'a percentage', units: { '%': 1 } };
/** For values whose range the scenario's own key checks. */
const ANY: Range = { min: -Infinity, max: Infinity };

/** Whether a flag's key is the INI file's own. `physics` is a section of both formats. */
export function isIniKey(key: string): boolean {
  return /^(simulator|generator|object)\.|^physics\.(gravity|bounds)_/.test(key);
}

/** Applies the overrides of INI keys. The rest are left for the scenario that results. */
export function iniDraft(
  text: string,
  file: string,
  overrides: readonly Override[],
): ScenarioDraft {
  const settings = readIni(text, file, KEYS);
  const ini = new Settings(settings, file);
  if (settings.size === 0) ini.notes.push(EMPTY);
  for (const override of overrides) {
    // The cheats are dealt among the clients, however their number is given.
    const key = override.key === 'peers' ? 'simulator.local_clients' : override.key;
    if (!isIniKey(key)) continue;
    const place = { source: override.flag };
    const [section, ...rest] = key.split('.');
    if (!(key in PATHS)) throw new InputError(place, strayKey(rest.join('.'), section, KEYS));
    settings.set(key, { value: valueOf(override), place });
  }
  const playsBack = overrides.some(({ key }) => /^tracks(\.|$)/.test(key));
  const data = translated(ini, playsBack);
  return {
    data,
    notes: ini.notes,
    has: (path) => ini.keyAt(path) !== undefined,
    originOf: (path) => ini.originOf(ini.keyAt(path)),
  };
}

class Settings {
  readonly notes: string[] = [];

  constructor(
    private readonly settings: ReadonlyMap<string, Setting>,
    private readonly file: string,
  ) {}

  read<T>(key: Key, read: (value: unknown) => T): T | undefined {
    const setting = this.settings.get(key);
    try {
      return setting && read(setting.value);
    } catch (error) {
      throw error instanceof Misfit ? this.error(key, error.message) : error;
    }
  }

  quantity(key: Key, dimension: Dimension, range = ANY): number | undefined {
    return this.read(key, (value) => readQuantity(value, dimension, range));
  }

  error(key: Key, problem: string): InputError {
    return refusalAt(this.originOf(key), problem);
  }

  /** The key that was given for `path`, or for a part of it. */
  keyAt(path: Path): Key | undefined {
    const dotted = `${path.join('.')}.`;
    const given = KEYS.filter((key) => key !== 'simulator.move_dir' && this.settings.has(key));
    return given.findLast((key) => `${PATHS[key]}.`.startsWith(dotted));
  }

  originOf(key: Key | undefined): Origin {
    const setting = key && this.settings.get(key);
    if (!setting) return { place: { source: this.file, line: 1 } };
    return { place: setting.place, name: key, hint: setting.hint };
  }
}

function translated(ini: Settings, playsBack: boolean): object {
  const defaults = schema.parse({});
  const peers = peersOf(ini) ?? defaults.peers;
  const virtual = peers > MAX_PEERS.libp2p;
  if (virtual)
    ini.notes.push(`libp2p takes ${MAX_PEERS.libp2p} clients, so the default network is virtual`);
  const duration = ini.quantity('generator.duration', TIME);
  if (duration !== undefined) ini.notes.push('a bare duration is taken to be in seconds');
  const physics = physicsOf(ini, defaults.physics);
  const folder = ini.read('simulator.move_dir', String);
  if (folder && !playsBack) {
    ini.notes.push(
      `move_dir is not read, and pilots fly the ships; to play a folder back, add --set "tracks.files.0=${folder}"`,
    );
  }
  return {
    peers,
    duration,
    game: { tick_rate: tickRateOf(ini), targets: ini.quantity('generator.targets', NUMBER) },
    physics,
    ships: shipsOf(ini, defaults.ships, playsBack ? 0 : length(physics.gravity)),
    network: { transport: virtual ? 'virtual' : undefined },
    cheaters: cheatersOf(ini, peers, playsBack),
  };
}

function peersOf(ini: Settings): number | undefined {
  const range = { min: 1, max: LIMITS.peers, whole: true };
  const clients = ini.quantity('simulator.local_clients', NUMBER, range);
  if (clients !== 1) return clients;
  ini.notes.push('one client would have no referee, so there are two');
  return 2;
}

function tickRateOf(ini: Settings): number | undefined {
  const { min, max } = RANGES.tickRate;
  const range = { min: Math.floor(1e6 / max), max: 1e6 / min };
  const tickUs = ini.quantity('simulator.tick_duration_us', MICROSECONDS, range);
  if (tickUs === undefined) return undefined;
  const rate = Math.round(1e6 / tickUs);
  if (rate * tickUs !== 1e6)
    ini.notes.push(`a tick of ${tickUs} us is rounded to a whole rate, ${rate} ticks a second`);
  return rate;
}

function physicsOf(
  ini: Settings,
  defaults: Parsed['physics'],
): { gravity: Vector; bounds: Vector; collisions?: boolean } {
  const pulls = AXES.map((axis) => ini.quantity(`physics.gravity_${axis}`, ACCELERATION));
  const sizes = AXES.map((axis) => ini.quantity(`physics.bounds_${axis}`, LENGTH));
  const given = (values: unknown[]): boolean => values.some((value) => value !== undefined);
  const gravity = given(pulls) ? perAxis((axis) => pulls[axis] ?? 0) : defaults.gravity;
  const bounds = perAxis((axis) => sizes[axis] ?? defaults.bounds[axis]);
  if (given(pulls))
    ini.notes.push(
      `gravity_x, _y and _z are taken as written, with no axis turned: [${gravity.join(', ')}] m/s²`,
    );
  if (given(sizes))
    ini.notes.push(
      `bounds_x, _y and _z are taken as the arena's whole size: ${bounds.join(' × ')} m`,
    );
  return { gravity, bounds, collisions: ini.read('physics.collisions', readSwitch) };
}

function shipsOf(ini: Settings, defaults: Parsed['ships'], gravity: number): object {
  const least = ini.quantity('object.minimum_radius', LENGTH);
  const most = ini.quantity('object.maximum_radius', LENGTH) ?? least;
  if (least !== undefined && most! < least)
    throw ini.error('object.maximum_radius', `this is less than minimum_radius, ${least} m`);
  const density = ini.quantity('object.mass_density', DENSITY);
  const engine = ini.quantity('object.max_engine_thrust', FORCE);
  const bow = ini.quantity('object.max_bow_thrust', FORCE);
  if ((density ?? engine ?? bow) !== undefined)
    ini.notes.push('mass_density is in kg/m³, and every ship has the full thrusts, in newtons');
  const heaviest = massOf(most ?? Number(defaults.radius), density ?? Number(defaults.density));
  if (engine !== undefined && engine <= heaviest * gravity) {
    ini.notes.push(
      `the largest ships weigh ${Math.round(heaviest * gravity)} N, which max_engine_thrust cannot lift, so they will not fly the course`,
    );
  }
  const radius = least === undefined || least === most ? most : [least, most];
  return { radius, density, engine_thrust: engine, bow_thrust: bow };
}

function cheatersOf(ini: Settings, peers: number, playsBack: boolean): object[] {
  const percent = ini.quantity('simulator.cheat_percentage', PERCENT, { min: 0, max: 100 });
  if (percent === undefined) return [];
  if (playsBack) {
    ini.notes.push(
      'cheat_percentage is not used: the tracks that are played back decide who cheats',
    );
    return [];
  }
  const wanted = Math.round((percent * peers) / 100);
  const cheaters = Math.min(wanted, peers - 1);
  if (wanted === 0 && percent > 0)
    ini.notes.push(`${percent}% of ${peers} clients rounds to no cheater`);
  if (cheaters < wanted) ini.notes.push('one client stays honest, since verdicts are read from it');
  if (cheaters > 0) {
    ini.notes.push(
      'the cheaters are dealt in turn more main thrust, more bow thrust, no gravity and a fast clock',
    );
  }
  return CHEATS.map((cheat, turn) => ({
    ...cheat,
    count: Math.floor((cheaters + CHEATS.length - 1 - turn) / CHEATS.length),
    start: 0,
  }));
}
