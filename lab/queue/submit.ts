import { Queue, QueueEvents } from 'bullmq';
import { thisBuild } from '../../io/build.js';
import { plugInPaths } from '../../sim/scenario/files.js';
import { outcomeIn, type TrialReply, type TrialRunner } from '../sweep/trial.js';
import { PREFIX, QueueConnection, type BuildsByRole } from './connection.js';
import { JobFileSender, type Job } from './job-files.js';
import { keepConnected } from './reconnect.js';

/** How many trials are in Redis at once, and so the most threads that a sweep can keep busy. */
const SLOTS = 512;
/** The event stream must hold the few events of every pending trial, as one carries its outcome. */
const KEPT_EVENTS = 8 * SLOTS;

interface PendingJob {
  job: Job;
  resolve(reply: TrialReply): void;
  reject(error: Error): void;
}

/** Submits trials to whichever workers connect. Throws a CapabilityError if Redis cannot be reached. */
export async function openQueue(
  url: string,
  warn: (message: string) => void,
): Promise<TrialRunner> {
  const connection = await QueueConnection.open(url);
  const options = { connection: connection.redis, prefix: PREFIX };
  const queue = new Queue<Job, TrialReply>(connection.queueName, {
    ...options,
    streams: { events: { maxLen: KEPT_EVENTS } },
  });
  // Read from the start of the stream, so that an early reply is not missed.
  const events = new QueueEvents<TrialReply>(connection.queueName, {
    ...options,
    lastEventId: '0-0',
  });
  queue.on('error', (error) => connection.fail(error));
  // Socket errors, which have a code, are left to `keepConnected`.
  events.on('error', (error) => 'code' in error || connection.fail(error));

  // Adding a job that Redis still has does nothing.
  const add = (jobId: string, job: Job): Promise<unknown> =>
    connection.guard(
      queue.add('trial', job, { jobId, removeOnComplete: true, removeOnFail: true }),
    );

  const pending = new Map<string, PendingJob>();
  // Other sweeps may have pushed a reply out of the stream while this one was not listening.
  keepConnected(connection, events, events.getBackend().connection, () =>
    Promise.all([...pending].map(([jobId, { job }]) => add(jobId, job))),
  );
  events.on('completed', ({ jobId, returnvalue }) => pending.get(jobId)?.resolve(returnvalue));
  events.on('failed', ({ jobId, failedReason }) =>
    pending.get(jobId)?.reject(new Error(`a worker failed: ${failedReason}`)),
  );
  const plugIns = new Set<string>();
  connection.announce(
    'sweep',
    workerMonitor(() => workerCommand(connection, plugIns), warn),
  );

  const files = new JobFileSender(connection);
  let submitted = 0;
  let closed = false;
  return {
    slots: SLOTS,
    async play(trial) {
      const job = { scenario: trial.scenario, files: trial.files, sweep: connection.id };
      for (const path of plugInPaths(job.scenario)) plugIns.add(path);
      await files.send(job);
      if (closed) throw new Error('the queue is closed');
      const jobId = `${connection.id}-${submitted++}`;
      const reply = new Promise<TrialReply>((resolve, reject) =>
        pending.set(jobId, { job, resolve, reject }),
      );
      const [, replied] = await Promise.race([
        connection.lost,
        Promise.all([add(jobId, job), reply]),
      ]);
      pending.delete(jobId);
      return outcomeIn(replied);
    },
    async close() {
      closed = true;
      const removed = Promise.all([
        ...[...pending.keys()].map((id) => queue.remove(id)),
        files.remove(),
      ]);
      pending.clear();
      await connection.guard(removed).catch(() => undefined);
      await connection.close();
      await Promise.allSettled([events.close(), queue.close()]);
    },
  };
}

function workerCommand({ address }: QueueConnection, plugIns: ReadonlySet<string>): string {
  const allow = plugIns.size > 0 ? ['--allow', ...plugIns] : [];
  return ['scrutineer', 'worker', '--queue', address.template, ...allow].map(forShell).join(' ');
}

function forShell(word: string): string {
  return /^[\w@%:./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

function workerMonitor(
  command: () => string,
  warn: (message: string) => void,
): (builds: BuildsByRole) => void {
  const refused = new Set<string>();
  let alone = false;
  return ({ worker: builds }) => {
    for (const build of builds.filter((other) => other !== thisBuild() && !refused.has(other))) {
      refused.add(build);
      warn(`a worker of version ${build} is refused: this sweep is of ${thisBuild()}`);
    }
    const wasAlone = alone;
    alone = !builds.includes(thisBuild());
    if (alone && !wasAlone) warn(`waiting for a worker; start one with: ${command()}`);
  };
}
