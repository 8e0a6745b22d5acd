import { Queue, QueueEvents } from 'bullmq';
import { thisBuild } from '../build.js';
import { outcomeIn, type Answer, type Runner } from '../sweep/trial.js';
import { Link, PREFIX, type Company } from './link.js';
import { Outbound, type Job } from './parcels.js';

/** How many trials are in Redis at once, and so the most threads that a sweep can keep busy. */
const SLOTS = 512;
/** A trial leaves a few events, and its outcome is in one of them. */
const KEPT_EVENTS = 8 * SLOTS;

/** Has trials played by whichever workers connect. Throws a CapabilityError if Redis cannot be reached. */
export async function openQueue(url: string, warn: (message: string) => void): Promise<Runner> {
  const link = await Link.open(url);
  const options = { connection: link.redis, prefix: PREFIX };
  const queue = new Queue<Job, Answer>(link.queueName, {
    ...options,
    streams: { events: { maxLen: KEPT_EVENTS } },
  });
  // From the start of the stream, so that no answer can come before it is listened for.
  const events = new QueueEvents<Answer>(link.queueName, { ...options, lastEventId: '0-0' });
  queue.on('error', (error) => link.fail(error));
  events.on('error', (error) => link.fail(error));

  const awaited = new Map<string, { resolve(answer: Answer): void; reject(error: Error): void }>();
  events.on('completed', ({ jobId, returnvalue }) => awaited.get(jobId)?.resolve(returnvalue));
  events.on('failed', ({ jobId, failedReason }) =>
    awaited.get(jobId)?.reject(new Error(`a worker failed: ${failedReason}`)),
  );
  link.announce('sweep', watcherOfWorkers(link, warn));

  const files = new Outbound(link);
  let submitted = 0;
  let closed = false;
  return {
    slots: SLOTS,
    async play({ scenario, files: hashes }) {
      await files.send(hashes);
      if (closed) throw new Error('the queue is closed');
      const jobId = `${link.id}-${submitted++}`;
      const answer = new Promise<Answer>((resolve, reject) =>
        awaited.set(jobId, { resolve, reject }),
      );
      const job = { scenario, files: hashes, sweep: link.id };
      const added = link.guard(
        queue.add('trial', job, { jobId, removeOnComplete: true, removeOnFail: true }),
      );
      const [, answered] = await Promise.race([link.lost, Promise.all([added, answer])]);
      awaited.delete(jobId);
      return outcomeIn(answered);
    },
    async close() {
      closed = true;
      const withdrawn = Promise.all([
        ...[...awaited.keys()].map((id) => queue.remove(id)),
        files.withdraw(),
      ]);
      await link.guard(withdrawn).catch(() => undefined);
      await link.close();
      await Promise.allSettled([events.close(), queue.close()]);
    },
  };
}

function watcherOfWorkers(link: Link, warn: (message: string) => void): (company: Company) => void {
  const refused = new Set<string>();
  let alone = false;
  return ({ worker: builds }) => {
    for (const build of builds.filter((other) => other !== thisBuild() && !refused.has(other))) {
      refused.add(build);
      warn(`a worker of version ${build} is refused: this sweep is of ${thisBuild()}`);
    }
    const wasAlone = alone;
    alone = !builds.includes(thisBuild());
    if (alone && !wasAlone)
      warn(`waiting for a worker; start one with: scrutineer worker --queue ${link.address}`);
  };
}
