import { Queue, QueueEvents } from 'bullmq';
import { thisBuild } from '../../io/build.js';
import { plugInPaths } from '../../sim/scenario/allowed.js';
import { outcomeIn, type Answer, type TrialRunner } from '../sweep/trial.js';
import { PREFIX, QueueConnection, type Company } from './connection.js';
import { Outbound, type Job } from './job-files.js';
import { keepConnected } from './reconnect.js';

/** How many trials are in Redis at once, and so the most threads that a sweep can keep busy. */
const SLOTS = 512;
/** A trial leaves a few events, and its outcome is in one of them. */
const KEPT_EVENTS = 8 * SLOTS;

interface Pending {
  job: Job;
  resolve(answer: Answer): void;
  reject(error: Error): void;
}

/** Has trials played by whichever workers connect. Throws a CapabilityError if Redis cannot be reached. */
export async function openQueue(
  url: string,
  warn: (message: string) => void,
): Promise<TrialRunner> {
  const link = await QueueConnection.open(url);
  const options = { connection: link.redis, prefix: PREFIX };
  const queue = new Queue<Job, Answer>(link.queueName, {
    ...options,
    streams: { events: { maxLen: KEPT_EVENTS } },
  });
  // From the start of the stream, so that no answer can come before it is listened for.
  const events = new QueueEvents<Answer>(link.queueName, { ...options, lastEventId: '0-0' });
  queue.on('error', (error) => link.fail(error));
  // A socket's error has a code. The connection then closes, and is opened again.
  events.on('error', (error) => 'code' in error || link.fail(error));

  // Adding a job that Redis still has does nothing.
  const add = (jobId: string, job: Job): Promise<unknown> =>
    link.guard(queue.add('trial', job, { jobId, removeOnComplete: true, removeOnFail: true }));

  const awaited = new Map<string, Pending>();
  // Other sweeps may have pushed an answer out of the stream while this one was not listening.
  keepConnected(link, events, events.getBackend().connection, () =>
    Promise.all([...awaited].map(([jobId, { job }]) => add(jobId, job))),
  );
  events.on('completed', ({ jobId, returnvalue }) => awaited.get(jobId)?.resolve(returnvalue));
  events.on('failed', ({ jobId, failedReason }) =>
    awaited.get(jobId)?.reject(new Error(`a worker failed: ${failedReason}`)),
  );
  const plugIns = new Set<string>();
  link.announce(
    'sweep',
    watcherOfWorkers(() => workerCommand(link, plugIns), warn),
  );

  const files = new Outbound(link);
  let submitted = 0;
  let closed = false;
  return {
    slots: SLOTS,
    async play(trial) {
      const job = { scenario: trial.scenario, files: trial.files, sweep: link.id };
      for (const path of plugInPaths(job.scenario)) plugIns.add(path);
      await files.send(job);
      if (closed) throw new Error('the queue is closed');
      const jobId = `${link.id}-${submitted++}`;
      const answer = new Promise<Answer>((resolve, reject) =>
        awaited.set(jobId, { job, resolve, reject }),
      );
      const [, answered] = await Promise.race([link.lost, Promise.all([add(jobId, job), answer])]);
      awaited.delete(jobId);
      return outcomeIn(answered);
    },
    async close() {
      closed = true;
      const withdrawn = Promise.all([
        ...[...awaited.keys()].map((id) => queue.remove(id)),
        files.withdraw(),
      ]);
      awaited.clear();
      await link.guard(withdrawn).catch(() => undefined);
      await link.close();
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

function watcherOfWorkers(
  command: () => string,
  warn: (message: string) => void,
): (company: Company) => void {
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
