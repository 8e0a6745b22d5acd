// The checks and defaults that depend on more than one key.
import { existsSync, statSync } from 'node:fs';
import { resolveKernels } from '../../games/plug-ins/entries.js';
import { RangesError } from '../../games/race/physics/limits.js';
import { commonRules, MAX_PEERS, resolveSettings, type Settings } from '../../games/settings.js';
import { quoted } from '../../io/input-error.js';
import { Misfit } from '../../io/values.js';
import { LIMITS } from '../../protocol/limits.js';
import { Schedule } from '../../protocol/schedule.js';
import { behaviourOf, isGameCheat, type Need } from '../adversaries/cheats.js';
import type { Count } from '../adversaries/keys.js';
import { parseExpectation } from '../score/expect.js';
import { checkBaselines } from './baselines.js';
import { checkChurn } from './churn.js';
import { checkBackend, playsRace, resolveModule, withoutRaceKeys } from './game.js';
import { checkHumans } from './humans.js';
import { resolveLatency } from './latency.js';
import { moduleIn } from './module-name.js';
import { checkColluderRegion, checkNearSeats } from './near-seats.js';
import { settingsOf, type Parsed, type RaceScenario, type Scenario } from './schema.js';
import { checkSectors, hasSectors, withSectorDefaults } from './sectors.js';
import { designIn, limitsIn } from './ships.js';
import type { Path, ScenarioSource } from './source.js';
import { checkSurroundings, hasSurroundings } from './surroundings.js';
import { haveControls, resolveTracks } from './tracks.js';

const SETTING_PATHS: Record<keyof Settings, Path> = {
  duration: ['duration'],
  tickRate: ['game', 'tick_rate'],
  epoch: ['game', 'epoch'],
  updateRate: ['network', 'update_rate'],
  seats: ['referees', 'seats'],
  hiddenSeats: ['referees', 'hidden_seats'],
  sampleRate: ['referees', 'sample_rate'],
};

/** What to say of a cheat whose need the scenario does not meet. */
const UNMET: Record<Need, (scenario: Scenario, use: ScenarioUse) => string | false> = {
  controls: ({ tracks }) => !!tracks && 'a piloted ship; on tracks use teleport, speed or drift',
  surroundings: ({ physics }) =>
    !!physics &&
    !hasSurroundings(physics) &&
    'something to fly through; set physics.collisions, or add physics.asteroids',
  collisions: ({ physics }) =>
    physics?.collisions === false && 'ships that collide; set physics.collisions',
  updates: ({ network }) => network.update_rate === 0 && 'updates; set network.update_rate',
  sectors: (scenario, use) => use === 'match' && !hasSectors(scenario) && 'network.sectors: on',
};

/** With no network and no verdicts, `generate` can fly more ships, and all of them may cheat. */
export type ScenarioUse = 'match' | 'flights';

export function resolveScenario(
  parsed: Parsed,
  source: ScenarioSource,
  defaultName: string,
  purpose: ScenarioUse = 'match',
): Scenario {
  const { peers, network } = parsed;
  const counted = <Entry extends { count: Count }>(entry: Entry): Entry & { count: number } => ({
    ...entry,
    count: howMany(entry.count, peers),
  });
  const file = (path: Path, name: string, hint = ''): string => {
    const absolute = source.resolveFile(path, name);
    if (!existsSync(absolute)) throw source.error(path, `there is no file ${absolute}${hint}`);
    return absolute;
  };

  const table = (name: string): string => {
    const path = ['network', 'latency'];
    const hint = '; give a time such as 40 ms, or the path of a CSV table';
    const absolute = file(path, name, hint);
    if (statSync(absolute).isDirectory())
      throw source.error(path, `${absolute} is a folder${hint}`);
    return absolute;
  };

  const tracks = parsed.tracks && resolveTracks(parsed.tracks, source, file);
  const { seats, hidden_seats: hiddenSeats, near_seats: near, ...referees } = parsed.referees;
  const settings = resolveSettings(
    { ...settingsOf(parsed), seats, hiddenSeats },
    // Seats that the founders are too few for are taken as players join.
    parsed.churn?.joins ? LIMITS.members : peers,
    (key, problem) => source.error(SETTING_PATHS[key], problem),
    (key) => SETTING_PATHS[key].join('.'),
  );
  const kernelsAt = ['referees', 'kernels'];
  const { format, name = defaultName, time_scale = network.time_scale, ...rest } = parsed;
  const { tick_rate, epoch, targets, course } = parsed.game;
  const module = moduleIn(parsed);
  const { transport, spread, latency, latency_kind, ...conditions } = network;
  const race: RaceScenario = {
    format,
    name,
    ...rest,
    game: { tick_rate, epoch, targets, course },
    tracks,
    network: {
      transport,
      spread,
      ...resolveLatency({ latency, latency_kind }, source, table),
      ...conditions,
      links: network.links.map(counted),
      time_scale,
      faults: network.faults.map(counted),
    },
    referees: {
      seats: settings.seats,
      hidden_seats: settings.hiddenSeats,
      ...(near && { near_seats: { ...near, colluders: howMany(near.colluders, peers) } }),
      ...referees,
      kernels: module
        ? []
        : resolveKernels(referees.kernels, {
            playEpochs: new Schedule(commonRules(settings)).playEpochs,
            surroundings: hasSurroundings(parsed.physics),
            controls: haveControls(tracks),
            file: (i, module) => file([...kernelsAt, i, 'module'], module),
            error: (problem, i) =>
              source.error(i === undefined ? kernelsAt : [...kernelsAt, i], problem),
          }),
    },
    cheaters: parsed.cheaters.map(counted),
    corrupt_referees: parsed.corrupt_referees.map(counted),
    baselines: [...new Set(parsed.baselines)],
  };
  const scenario = module
    ? withoutRaceKeys(race, { ...parsed.game, module: resolveModule(module, file) })
    : race;
  if (module && purpose === 'flights')
    throw source.error(
      ['game', 'module'],
      "only the race can be flown apart from a match; record a module's with `run --record`",
    );
  for (const check of [
    checkBackend,
    checkChurn,
    checkSize,
    checkSectors,
    checkNearSeats,
    checkColluderRegion,
    checkAdversaries,
    checkLinks,
    checkBaselines,
    checkRace,
    checkExpectations,
  ])
    check(scenario, source, purpose);
  return withSectorDefaults(scenario);
}

function checkRace(scenario: Scenario, source: ScenarioSource): void {
  if (playsRace(scenario))
    for (const check of [checkHumans, checkSurroundings, checkRanges]) check(scenario, source);
}

function howMany(count: Count, peers: number): number {
  return typeof count === 'number' ? count : Math.round(count.share * peers);
}

function checkSize(
  { peers, network }: Scenario,
  source: ScenarioSource,
  purpose: ScenarioUse,
): void {
  const most = MAX_PEERS[network.transport];
  if (purpose === 'match' && peers > most) {
    const other =
      network.transport === 'libp2p'
        ? `, or up to ${MAX_PEERS.virtual} with network.transport: virtual`
        : '';
    throw source.error(
      ['peers'],
      `the ${network.transport} network takes at most ${most} peers${other}`,
    );
  }
  if (network.signatures === 'modelled' && network.transport !== 'virtual') {
    throw source.error(
      ['network', 'signatures'],
      'real peers make real signatures; add network.transport: virtual',
    );
  }
}

function checkAdversaries(scenario: Scenario, source: ScenarioSource, purpose: ScenarioUse): void {
  const { peers, cheaters, network } = scenario;
  let dishonest = 0;
  for (const key of ['cheaters', 'corrupt_referees'] as const) {
    scenario[key].forEach(({ count, start, stop }, i) => {
      dishonest += count;
      if (dishonest > (purpose === 'match' ? peers - 1 : peers)) {
        throw source.error(
          [key, i, 'count'],
          `this makes ${dishonest} of ${peers} peers dishonest; verdicts are read from honest peers, so leave at least one`,
        );
      }
      if (stop !== undefined && stop <= start)
        throw source.error([key, i, 'stop'], `this must come after the start, at ${start} s`);
    });
  }
  cheaters.forEach((entry, i) => {
    if (entry.cheat === 'custom' && (entry.name ?? entry.strategy) === undefined)
      throw source.error(
        ['cheaters', i, 'cheat'],
        '"cheat: custom" needs the "name" of your function, or a "strategy"',
      );
    if (entry.strategy_lead !== undefined && entry.strategy === undefined)
      throw source.error(['cheaters', i, 'strategy_lead'], 'this needs a "strategy"');
    if (!playsRace(scenario) && isGameCheat(entry)) return;
    const { needs, sharesKey } = behaviourOf(entry);
    if (sharesKey && entry.count === 1)
      throw source.error(
        ['cheaters', i, 'count'],
        `${quoted(entry.cheat)} takes an accomplice and a friend, so use at least 2`,
      );
    // An entry with a count of 0 needs nothing that a sweep could switch on.
    const unmet =
      needs && (entry.count > 0 || needs === 'controls') && UNMET[needs](scenario, purpose);
    if (unmet)
      throw source.error(['cheaters', i, 'cheat'], `${quoted(entry.cheat)} needs ${unmet}`);
  });
  network.faults.forEach(({ count }, i) => {
    if (count > peers)
      throw source.error(['network', 'faults', i, 'count'], `there are only ${peers} peers`);
  });
}

function checkLinks({ peers, network: { links } }: Scenario, source: ScenarioSource): void {
  let dealt = 0;
  links.forEach(({ count }, i) => {
    if ((dealt += count) > peers)
      throw source.error(
        ['network', 'links', i, 'count'],
        `this makes ${dealt} links for ${peers} peers; each peer has one`,
      );
  });
}

/** Tries the lightest, heaviest, weakest and strongest ships, so that no seed can draw a bad one. */
function checkRanges(scenario: RaceScenario, source: ScenarioSource): void {
  const paths: Record<RangesError['subject'], Path> = {
    gravity: ['physics', 'gravity'],
    bounds: ['physics', 'bounds'],
    radius: ['ships', 'radius'],
    engine: scenario.tracks ? ['tracks', 'max_accel'] : ['ships', 'engine_thrust'],
    bow: ['ships', 'bow_thrust'],
  };
  for (let corner = 0; corner < 16; corner++) {
    let bit = 0;
    try {
      limitsIn(
        scenario,
        designIn(scenario, () => (corner >> bit++) & 1),
      );
    } catch (error) {
      throw error instanceof RangesError
        ? source.error(paths[error.subject], error.message)
        : error;
    }
  }
}

function checkExpectations({ expect, baselines }: Scenario, source: ScenarioSource): void {
  expect.forEach((text, i) => {
    try {
      parseExpectation(text, baselines);
    } catch (error) {
      throw error instanceof Misfit ? source.error(['expect', i], error.message) : error;
    }
  });
}
