import type { openBackend } from '../../backends/open.js';
import { isRace } from '../../games/open.js';
import type { Architecture } from '../baselines/architectures.js';
import { baselineOf } from '../baselines/architectures.js';
import { matchOf, participantsOf, type Participants } from '../participants/participants.js';
import type { Scenario } from '../scenario/schema.js';
import { hasSurroundings } from '../scenario/surroundings.js';
import { type Played } from '../score/played.js';
import { processesFor, sharesMemory } from '../shards/split.js';
import { backendNames, closeBackends, openBackends } from './backends.js';
import { WorldStepper } from './world-stepper.js';
import type { RunOptions } from './options.js';
import { play, type Hooks } from './play.js';
import { Recorder } from './recorder.js';
import { warmUp } from './warm-up.js';
import { heapWarnings } from './warnings.js';

/** Where a match and its baselines are played. */
export interface Runner {
  readonly participants: Participants;
  /** The name of the backend that has run the kernels so far. */
  readonly backend: string;
  readonly processes: number;
  play(architecture: Architecture, hooks: Hooks): Promise<Played>;
  close(): Promise<void>;
}

type Warn = (message: string) => void;

/** Plays on this machine: in this process, and in as many others as the match is spread over. */
export async function openLocalRunner(
  scenario: Scenario,
  options: RunOptions,
  warn: Warn,
  open: typeof openBackend,
): Promise<Runner> {
  const { physics, baselines } = scenario;
  heapWarnings(scenario, options.events).forEach(warn);
  const participants = await participantsOf(scenario, options);
  const match = matchOf(participants);
  const processes = localProcesses(scenario, options, warn);
  const backends = await openBackends(scenario, match.game, warn, open);
  // Opened before any match, so that a backend that cannot run here is refused at once.
  const world =
    isRace(match) &&
    hasSurroundings(physics) &&
    baselines.some((name) => baselineOf(name)?.simulates)
      ? await WorldStepper.open(match, physics!.backend, warn).catch(async (error: unknown) => {
          await closeBackends(backends);
          throw error;
        })
      : undefined;
  const pool =
    processes > 1
      ? new (await import('../shards/process-pool.js')).ProcessPool(
          participants,
          processes,
          backends,
          warn,
        )
      : undefined;

  return {
    participants,
    processes,
    get backend() {
      return pool?.backend || backendNames(backends);
    },
    async play(architecture, hooks) {
      if (pool && !sharesMemory(scenario, architecture)) return pool.play(architecture, hooks);
      if (architecture === 'peers') await warmUp(scenario, hooks.signal);
      const { record } = options;
      const recorder =
        architecture === 'peers' && record !== undefined
          ? new Recorder(record, '`runScenario`', scenario)
          : undefined;
      const replayWriter = recorder && options.replayWriter?.(participants, match);
      const observe: Hooks['observe'] = (node, note, atMs) => {
        hooks.observe?.(node, note, atMs);
        replayWriter?.observe(node, note, atMs);
      };
      try {
        const watcher = architecture === 'peers' ? options.watcher : undefined;
        const played = await play(participants, architecture, {
          ...hooks,
          observe,
          backends,
          recorder,
          world,
          watcher,
        });
        if (recorder) {
          const { folder } = recorder.keep(!played.interrupted);
          if (folder !== record)
            warn(`${record} keeps its earlier recording; this one is in ${folder}`);
          replayWriter?.keep(folder, played);
        }
        return played;
      } finally {
        recorder?.close();
      }
    },
    async close() {
      await pool?.close();
      await world?.close();
      await closeBackends(backends);
    },
  };
}

function localProcesses(scenario: Scenario, { record, watcher }: RunOptions, warn: Warn): number {
  const { network, peers, cheaters, corrupt_referees } = scenario;
  if (network.transport === 'virtual') return 1;
  const processes = processesFor(peers, network.processes);
  const custom = [...cheaters, ...corrupt_referees].some(
    (entry) => ('name' in entry && entry.name) || ('strategy' in entry && entry.strategy),
  );
  if (processes === 1 || (!custom && record === undefined && !watcher)) return processes;
  const need = custom
    ? 'custom cheats, lies and strategies need'
    : watcher
      ? 'watching needs'
      : 'recording needs';
  if (network.processes !== 'auto') warn(`one process plays, since ${need} it`);
  return 1;
}
