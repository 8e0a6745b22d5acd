import { parseScenario } from '../../sim/scenario/load.js';
import type { Scenario } from '../../sim/scenario/schema.js';
import { MAX_UNSECTORED } from '../../sim/scenario/sectors.js';
import type { Fraction } from '../../sim/score/fraction.js';
import { intervalOf, type Interval } from '../../sim/score/interval.js';
import { figuresOfRun } from '../../sim/score/pool.js';
import { playAll } from '../sweep/play-all.js';
import { seedsOf } from '../sweep/seeds.js';
import type { Outcome, Trial, TrialRunner } from '../sweep/trial.js';
import { capacityOf, holds, slowdownS, TICK_RATE, type Capacity, type Load } from './capacity.js';
import { cheapest, worstChance, type RatedSeating } from './cheapest.js';

const SHORTEST_MATCH_S = 0.1;
/** The simulation aims at this many cheaters, and takes about this many deliveries at most. */
const EFFORT = { cheaters: 400, deliveries: 1_000_000 };
/** The simulation wrongly rejects a correct prediction at most once in a thousand times. */
const CONFIDENCE = 0.999;
/** The match that tries the link and the processor. */
const LOAD_EPOCHS = 4;
/** A link that is nearly full sheds an update now and then, behind the envelopes. */
export const MOST_DROPPED = 0.01;

export interface PlanQuestion extends Load {
  colluders: number;
  chance: number;
  within_s: number;
}

export interface Plan {
  format: 1;
  question: PlanQuestion;
  /** If false, `referees` is the seating with the best chance. */
  feasible: boolean;
  referees: Pick<Scenario['referees'], 'seats' | 'hidden_seats' | 'sample_rate'>;
  predicted: {
    chance: number;
    patient_chance: number | null;
    segments: number;
    votes_per_segment: number;
    samples_per_peer_per_s: number;
  };
  capacity: Capacity & {
    /** Whether the peers fit both. */
    holds: boolean;
    /** How much of the time allowed goes on waiting for them. */
    slowdown_s: number;
    /** A match of honest peers with that link and check time. Null if none was played. */
    simulation: {
      scenario: Scenario;
      upload_bytes_per_peer_per_s: number;
      /** Whether its links dropped hardly a packet, and nobody was suspected. */
      confirmed: boolean;
    } | null;
  };
  /** Null if no simulation was played. */
  simulation: {
    scenario: Scenario;
    runs: number;
    counts: [inTime: number, cheaters: number];
    chance: number;
    interval: Interval;
    /** Whether the prediction is within a 99.9% interval, or below it. */
    confirmed: boolean;
  } | null;
}

export interface PlanOptions {
  /** By default, as many as keep the simulation short. */
  runs?: number;
  openRunner(left: number): TrialRunner | Promise<TrialRunner>;
  signal?: AbortSignal;
  onProgress?(done: number, total: number): void;
}

export async function plan(question: PlanQuestion, options: PlanOptions): Promise<Plan> {
  const { choice, slowdown_s } = choose(question);
  const capacity = capacityOf(question, choice.votes);
  const fits = holds(capacity, question.peers);
  const feasible = worstChance(choice) >= question.chance;
  const referees = {
    seats: choice.seats,
    hidden_seats: choice.hiddenSeats,
    sample_rate: choice.sampleRate,
  };
  const playable =
    feasible &&
    question.peers <= MAX_UNSECTORED &&
    choice.segments * question.epoch_s >= SHORTEST_MATCH_S;
  return {
    format: 1,
    question,
    feasible,
    referees,
    predicted: {
      chance: choice.chance,
      patient_chance: choice.patientChance,
      segments: choice.segments,
      votes_per_segment: choice.votes,
      samples_per_peer_per_s: choice.votes * TICK_RATE,
    },
    capacity: {
      ...capacity,
      holds: fits,
      slowdown_s,
      simulation:
        playable && fits && (capacity.link ?? capacity.checks)
          ? await simulateLoad(question, referees, capacity, options)
          : null,
    },
    simulation: playable
      ? await simulate(question, choice, scenarioFor(question, referees, choice), options)
      : null,
  };
}

/** More votes mean more waiting, which leaves time for fewer audits, which need more votes. */
function choose(question: PlanQuestion): { choice: RatedSeating; slowdown_s: number } {
  for (let slowdown_s = 0; ;) {
    const withinEpochs = (question.within_s - slowdown_s) / question.epoch_s;
    const choice = cheapest({ ...question, withinEpochs });
    const needed = slowdownS(question, choice.votes);
    if (needed <= slowdown_s || choice.segments === 0) return { choice, slowdown_s };
    slowdown_s = needed;
  }
}

async function simulateLoad(
  { peers, epoch_s, up, down, update_rate, check_time_s }: PlanQuestion,
  referees: Plan['referees'],
  { link }: Capacity,
  options: PlanOptions,
): Promise<Plan['capacity']['simulation']> {
  const deliveries = peers ** 2 * LOAD_EPOCHS * (1 + update_rate * epoch_s);
  if (options.runs === 0 || (!options.runs && deliveries > EFFORT.deliveries)) return null;
  const rate = (bits: number | null): string => (bits === null ? 'unlimited' : `${bits} bit/s`);
  const scenario = scenarioOf({
    peers,
    duration: Math.max(LOAD_EPOCHS * epoch_s, SHORTEST_MATCH_S),
    game: { epoch: epoch_s, tick_rate: TICK_RATE },
    network: {
      transport: 'virtual',
      update_rate,
      queue: link?.queue_s,
      bandwidth: { up: rate(up), down: rate(down) },
    },
    referees: { ...referees, check_time: check_time_s, podium: 0 },
  });
  let found: Plan['capacity']['simulation'] = null;
  const finished = (_: Trial, { matches: [{ measures }] }: Outcome): void => {
    const { metrics } = figuresOfRun(measures);
    found = {
      scenario,
      upload_bytes_per_peer_per_s: metrics.upload_bytes_per_peer_per_s!,
      confirmed: (metrics.overflow_share ?? 0) < MOST_DROPPED && !metrics.honest_suspected_share,
    };
  };
  const trials = seedsOf({ scenario, files: {} }, 0, 1);
  await playAll(await options.openRunner(1), trials, finished, options.signal);
  return found;
}

/**
 * Nobody is ejected, and cheaters referee honestly, so every cheater has the same chance of being caught.
 * There is no podium, since its replay would convict the leaders whatever the seats did.
 */
function scenarioFor(
  { peers, colluders, epoch_s }: PlanQuestion,
  referees: Plan['referees'],
  { segments }: RatedSeating,
): Scenario {
  return scenarioOf({
    peers,
    duration: segments * epoch_s,
    game: { epoch: epoch_s, tick_rate: TICK_RATE },
    network: { transport: 'virtual' },
    referees: { ...referees, penalty: 'none', podium: 0 },
    cheaters: [{ count: peers - colluders - 1, cheat: 'drift', start: 0 }],
    corrupt_referees: [{ count: colluders, lie: 'acquit' }],
  });
}

function scenarioOf(keys: object): Scenario {
  return parseScenario(JSON.stringify({ name: 'plan', ...keys }), 'the plan’s simulation').scenario;
}

async function simulate(
  question: PlanQuestion,
  choice: RatedSeating,
  scenario: Scenario,
  options: PlanOptions,
): Promise<Plan['simulation']> {
  const deliveries = question.peers ** 2 * (choice.segments + 3);
  const short = Math.min(
    EFFORT.cheaters / scenario.cheaters[0].count,
    EFFORT.deliveries / deliveries,
  );
  const { runs = short < 0.1 ? 0 : Math.ceil(short) } = options;
  if (runs === 0) return null;

  const bySeed: Fraction[] = [];
  const finished = (trial: Trial, { matches: [{ measures }] }: Outcome): void => {
    const inTime = measures.delays.detection.events.filter(
      ([ms]) => ms <= 1000 * question.within_s,
    );
    const part = inTime.reduce((sum, [, count]) => sum + count, 0);
    bySeed[trial.scenario.seed] = { part, whole: measures.counts.cheaters };
    options.onProgress?.(Object.keys(bySeed).length, runs);
  };
  options.onProgress?.(0, runs);
  await playAll(
    await options.openRunner(runs),
    seedsOf({ scenario, files: {} }, 0, runs),
    finished,
    options.signal,
  );

  const fractions = Object.values(bySeed);
  const interval = intervalOf(fractions);
  if (!interval) return null;
  const [part, whole] = fractions.reduce(([a, b], run) => [a + run.part, b + run.whole], [0, 0]);
  const confirmed = intervalOf(fractions, CONFIDENCE)![1] >= choice.chance;
  return {
    scenario,
    runs: fractions.length,
    counts: [part, whole],
    chance: part / whole,
    interval,
    confirmed,
  };
}
