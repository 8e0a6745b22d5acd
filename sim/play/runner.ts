import { isMainThread } from 'node:worker_threads';
import type { openBackend } from '../../backends/open.js';
import { isRace } from '../../games/open.js';
import type { Architecture } from '../baselines/architectures.js';
import { baselineOf, matchName } from '../baselines/architectures.js';
import { matchOf, participantsOf, type Participants } from '../participants/participants.js';
import { backendsIn } from '../scenario/backend.js';
import type { Scenario } from '../scenario/schema.js';
import { hasSurroundings } from '../scenario/surroundings.js';
import { type Played } from '../score/played.js';
import { processesFor, sharesMemory } from '../shards/split.js';
import { leastLatencyMs, threadsFor } from '../threads/count.js';
import { ThreadPool } from '../threads/thread-pool.js';
import { backendNames, closeBackends, openBackends } from './backends.js';
import { threadsThatFit } from './footprint.js';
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
  readonly threads?: number;
  play(architecture: Architecture, hooks: Hooks): Promise<Played>;
  close(): Promise<void>;
}

type Warn = (message: string) => void;

/** Plays on this machine: in this process, and in as many other processes or threads as the match is spread over. */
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
  const threads = localThreads(scenario, options, warn);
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
      : threads > 1
        ? new ThreadPool(participants, threads, warn)
        : undefined;

  return {
    participants,
    processes,
    threads,
    get backend() {
      return pool?.backend || backendNames(backends);
    },
    async play(architecture, hooks) {
      if (pool && !sharesMemory(scenario, architecture)) return pool.play(architecture, hooks);
      if (threads > 1 && scenario.network.threads !== 'auto')
        warn(`one thread plays the ${matchName(architecture)}, since it shares one world`);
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

/** What keeps all the peers of a match in this thread, if anything does. */
function needOfOneThread(scenario: Scenario, { record, watcher }: RunOptions): string | undefined {
  const custom = [...scenario.cheaters, ...scenario.corrupt_referees].some(
    (entry) => ('name' in entry && entry.name) || ('strategy' in entry && entry.strategy),
  );
  if (custom) return 'custom cheats, lies and strategies need';
  if (watcher) return 'watching needs';
  return record === undefined ? undefined : 'recording needs';
}

function localProcesses(scenario: Scenario, options: RunOptions, warn: Warn): number {
  const { network, peers } = scenario;
  if (network.transport === 'virtual') return 1;
  const processes = processesFor(peers, network.processes);
  const need = processes > 1 && needOfOneThread(scenario, options);
  if (need && network.processes !== 'auto') warn(`one process plays, since ${need} it`);
  return need ? 1 : processes;
}

function localThreads(scenario: Scenario, options: RunOptions, warn: Warn): number {
  const { network } = scenario;
  if (network.transport !== 'virtual' || (network.threads === 'auto' && !isMainThread)) return 1;
  const threads = threadsFor(scenario);
  if (threads === 1) return 1;
  const need =
    needOfOneThread(scenario, options) ??
    (backendsIn(scenario).includes('gpu') ? 'the gpu backend needs' : undefined) ??
    (leastLatencyMs(scenario) === 0 ? 'a latency of 0 needs' : undefined);
  if (need && network.threads !== 'auto') warn(`one thread plays, since ${need} it`);
  if (need) return 1;
  const fitting = threadsThatFit(scenario, threads);
  if (fitting < threads && network.threads !== 'auto')
    warn(`the machine's memory holds this match on ${fitting} of the ${threads} threads`);
  return fitting;
}
