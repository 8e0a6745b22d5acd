import { Worker } from 'bullmq';
import { once } from 'node:events';
import { CapabilityError } from '../../backends/backend.js';
import { thisBuild } from '../../io/build.js';
import { allowedFiles } from '../../sim/scenario/allowed.js';
import type { Scenario } from '../../sim/scenario/schema.js';
import { openThreads } from '../sweep/threads.js';
import { replyOf, type TrialReply } from '../sweep/trial.js';
import { PREFIX, QueueConnection } from './connection.js';
import { JobFileReceiver, type Job } from './job-files.js';
import { keepConnected } from './reconnect.js';

/**
 * A dead worker's trials go to another after about this long. Trials run off the main thread, which
 * stays free to renew the lock. A trial that is played twice has the same outcome.
 */
const LOCK_MS = 6000;
/** A trial fails once this many workers have died on it, as it is then the likely cause. */
const MAX_STALLS = 5;

export interface WorkerOptions {
  threads: number;
  /** The only plug-ins that the worker may run. */
  allow: readonly string[];
  signal: AbortSignal;
  onReady(address: string): void;
  onPlayed(scenario: Scenario): void;
  /** Reports why a trial could not be played, once for each sweep. The sweep gets the same message. */
  onProblem(problem: string): void;
}

/** Plays queued trials until `signal` aborts. Throws a CapabilityError if it is refused, or loses Redis. */
export async function runWorker(url: string, options: WorkerOptions): Promise<void> {
  const allowed = allowedFiles(options.allow);
  const connection = await QueueConnection.open(url);
  const runner = openThreads(options.threads);
  const files = new JobFileReceiver(connection, allowed);
  const stopping = new AbortController();

  async function play({ data }: { data: Job }): Promise<TrialReply> {
    try {
      return await replyOf(async () => runner.play(await files.unpack(data)));
    } catch (error) {
      // The worker is stopping, so let the job's lock expire: another worker then plays it.
      if (stopping.signal.aborted) await new Promise(() => undefined);
      throw error;
    }
  }
  const worker = new Worker<Job, TrialReply>(connection.queueName, play, {
    connection: connection.redis,
    prefix: PREFIX,
    concurrency: options.threads,
    lockDuration: LOCK_MS,
    stalledInterval: LOCK_MS / 2,
    maxStalledCount: MAX_STALLS,
  });
  // A lost lock is harmless, and the connection reports a lost Redis itself.
  worker.on('error', () => undefined);
  keepConnected(connection, worker, worker.getBackend().blockingConnection!);
  let failedSweep: string | undefined;
  worker.on('completed', ({ data }, reply) => {
    if ('outcome' in reply) return options.onPlayed(data.scenario);
    if (data.sweep === failedSweep) return;
    failedSweep = data.sweep;
    options.onProblem(reply.place ? `${reply.place.source}: ${reply.problem}` : reply.problem);
  });

  let refused = false;
  const refusal = new Promise<never>((_, reject) => {
    connection.announce('worker', ({ sweep: builds }) => {
      if (builds.length === 0 || builds.includes(thisBuild())) return;
      refused = true;
      reject(
        new CapabilityError(
          `this worker is refused: it is of version ${thisBuild()}, and the sweep is of ${builds[0]}; install the same on both`,
        ),
      );
    });
  });
  options.onReady(connection.address.server);
  try {
    if (!options.signal.aborted)
      await Promise.race([refusal, connection.lost, once(options.signal, 'abort')]);
  } finally {
    stopping.abort();
    await worker.close(true).catch(() => undefined);
    await Promise.all([connection.close(refused), runner.close(), files.close()]);
  }
}
