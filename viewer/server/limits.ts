// Limits on what clients may take of the process, which may also be playing the match.
import type { ServerResponse } from 'node:http';
import { setTimeout as delay } from 'node:timers/promises';
import { TokenBucket } from 'limiter';
import { HttpError } from './refusal.js';

/** The size of a request's body, or of a message on the WebSocket. */
export const MAX_MESSAGE_BYTES = 1024;
const REQUESTS_PER_S = 200;
const WORK_MS_PER_S = 200;
const MAX_WAITING = 256;
const MAX_UNSENT_BYTES = 64 * 1024 * 1024;

/** A bucket that starts full. By default it holds one token, and a burst of two seconds' worth. */
export function fullBucket(perSecond: number, bucketSize = 1 + 2 * perSecond): TokenBucket {
  const bucket = new TokenBucket({ bucketSize, tokensPerInterval: perSecond, interval: 'second' });
  bucket.content = bucketSize;
  return bucket;
}

function tooFast(message: string): HttpError {
  return new HttpError(429, 'too-fast', message, { 'retry-after': '1' });
}

/** Limits the rate of requests from each address. */
export class RequestRates {
  private readonly buckets = new Map<string | undefined, TokenBucket>();

  count(address: string | undefined): void {
    const bucket = this.buckets.get(address) ?? fullBucket(REQUESTS_PER_S);
    this.buckets.set(address, bucket);
    if (!bucket.tryRemoveTokens(1)) throw tooFast(`ask at most ${REQUESTS_PER_S} times a second`);
  }
}

/** Delays synchronous work, so that all of it together takes only a share of the time. */
export class TimeShare {
  private readonly bucket = fullBucket(WORK_MS_PER_S, WORK_MS_PER_S);
  private waiting = 0;

  async run<T>(work: () => T | Promise<T>): Promise<T> {
    const { bucket } = this;
    if (this.waiting === MAX_WAITING) throw tooFast('too many requests are waiting');
    this.waiting++;
    while (bucket.getWaitTime(0) > 0) await delay(bucket.getWaitTime(0), null, { ref: false });
    this.waiting--;
    const startedMs = performance.now();
    try {
      return work();
    } finally {
      // The cost is known only afterwards, so the bucket may go into debt.
      bucket.drip();
      bucket.content -= performance.now() - startedMs;
    }
  }
}

/** Replies that nobody reads would fill the memory, so past a limit the oldest are cut off. */
export class UnsentReplies {
  private readonly replies = new Set<ServerResponse>();

  add(response: ServerResponse): void {
    if (response.writableFinished || response.req.socket.destroyed) return;
    this.replies.add(response.once('close', () => this.replies.delete(response)));
    let bytes = 0;
    for (const reply of [...this.replies].reverse()) {
      bytes += reply.writableLength;
      if (bytes > MAX_UNSENT_BYTES && reply !== response) reply.req.socket.destroy();
      if (reply.req.socket.destroyed) this.replies.delete(reply);
    }
  }
}
