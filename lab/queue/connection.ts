import { Redis } from 'ioredis';
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { CapabilityError } from '../../backends/backend.js';
import { thisBuild } from '../../io/build.js';
import { reasonOf } from '../../io/reason.js';
import { readRedisAddress, type RedisAddress } from './address.js';

export const PREFIX = 'scrutineer';
/** A sorted set of the connected processes, as `role build id`, scored by expiry time. */
const PRESENT = `${PREFIX}:present`;
const HEARTBEAT_MS = 1000;
const PRESENCE_S = 10;
/** Redis counts as lost if it gives no answer for this long. */
const TIMEOUT_MS = 30_000;

export type QueueRole = 'sweep' | 'worker';

/** The builds that are connected in each role. */
export type BuildsByRole = Record<QueueRole, string[]>;

/** A connection to Redis. It never reconnects, because a restarted Redis may have lost the jobs. */
export class QueueConnection {
  /** Each build has a queue of its own, so that no other build can play its trials. */
  readonly queueName = `trials-${thisBuild()}`;
  readonly id = randomUUID();
  /** Rejects when Redis is lost. */
  readonly lost: Promise<never>;
  readonly redis: Redis;
  private readonly ended = new AbortController();
  private lose!: (error: Error) => void;
  private member?: string;

  private constructor(readonly address: RedisAddress) {
    this.redis = new Redis({
      ...address.options,
      lazyConnect: true,
      retryStrategy: null,
      maxRetriesPerRequest: null,
    });
    this.lost = new Promise((_, reject) => (this.lose = reject));
    this.lost.catch(() => undefined);
  }

  /** Throws a CapabilityError if Redis cannot be reached. */
  static async open(url: string): Promise<QueueConnection> {
    const connection = new QueueConnection(readRedisAddress(url));
    const { redis } = connection;
    let cause: Error | undefined;
    redis.on('error', (error) => (cause ??= error));
    try {
      await connection.withTimeout(redis.connect().then(() => redis.ping()));
      // ioredis reports a database that does not exist, and then goes on in database 0.
      if (cause) throw cause;
    } catch (error) {
      redis.disconnect();
      throw new CapabilityError(
        `Redis at ${connection.address.server} cannot be used (${safeReason(cause ?? error)}); start it, or check --queue`,
      );
    }
    redis.on('end', () => connection.fail(cause ?? 'it closed the connection'));
    return connection;
  }

  fail(cause: unknown): void {
    this.lose(new CapabilityError(`lost Redis at ${this.address.server} (${safeReason(cause)})`));
  }

  /** Awaits `work`, or rejects once Redis is lost. If `work` fails, Redis counts as lost. */
  guard<T>(work: Promise<T>): Promise<T> {
    return Promise.race([this.lost, work.catch((error: unknown) => (this.fail(error), this.lost))]);
  }

  /** Sends heartbeats until it is closed, and after each one reports which builds are connected. */
  announce(role: QueueRole, onHeartbeat: (builds: BuildsByRole) => void): void {
    const member = (this.member = `${role} ${thisBuild()} ${this.id}`);
    const { redis } = this;
    const heartbeat = async (first: boolean): Promise<void> => {
      const now = Number((await redis.time())[0]);
      const added = await redis.zadd(PRESENT, now + PRESENCE_S, member);
      if (added === 1 && !first && role === 'sweep') throw new Error('it no longer has the jobs');
      const builds: BuildsByRole = { sweep: [], worker: [] };
      for (const entry of await redis.zrangebyscore(PRESENT, now, '+inf')) {
        const [theirRole, build] = entry.split(' ');
        builds[theirRole as QueueRole]?.push(build);
      }
      if (first) await redis.zremrangebyscore(PRESENT, '-inf', now - 86_400);
      onHeartbeat(builds);
    };
    void (async () => {
      for (let first = true; ; first = false) {
        await this.withTimeout(heartbeat(first));
        await sleep(HEARTBEAT_MS, undefined, { signal: this.ended.signal });
      }
    })().catch((error: unknown) => this.fail(error));
  }

  /** With `staysListed`, other processes see this one until its last heartbeat expires. */
  async close(staysListed = false): Promise<void> {
    this.ended.abort();
    if (this.member && !staysListed)
      await this.guard(this.redis.zrem(PRESENT, this.member)).catch(() => undefined);
    this.redis.disconnect();
  }

  /** Awaits `work`, or rejects after TIMEOUT_MS. */
  async withTimeout<T>(work: Promise<T>): Promise<T> {
    const done = new AbortController();
    const late = sleep(TIMEOUT_MS, undefined, { signal: done.signal, ref: false }).then(() => {
      throw new Error(`no answer in ${TIMEOUT_MS / 1000} s`);
    });
    return Promise.race([work, late]).finally(() => done.abort());
  }
}

/** Redis quotes the arguments of an unknown command, and those of a login include the password. */
function safeReason(cause: unknown): string {
  return reasonOf(cause).replace(/, with args beginning with:.*/, '');
}
