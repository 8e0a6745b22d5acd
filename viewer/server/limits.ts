// What pages may take of the process, which may be playing the match too.
import type { ServerResponse } from 'node:http';
import { setTimeout as delay } from 'node:timers/promises';
import { Allowance } from './allowance.js';
import { Refusal } from './reply.js';

const REQUESTS_PER_S = 200;
const WORK_MS_PER_S = 200;
const MAX_WAITING = 256;
const MAX_UNSENT_BYTES = 64 * 1024 * 1024;

function tooFast(message: string): Refusal {
  return new Refusal(429, 'too-fast', message, { 'retry-after': '1' });
}

/** Each address has its own. */
export class RequestRates {
  private readonly allowances = new Map<string | undefined, Allowance>();

  count(address: string | undefined): void {
    const allowance =
      this.allowances.get(address) ?? new Allowance(REQUESTS_PER_S, 2 * REQUESTS_PER_S);
    this.allowances.set(address, allowance);
    if (!allowance.take()) throw tooFast(`ask at most ${REQUESTS_PER_S} times a second`);
  }
}

/** Holds answers back, so that all together take only a share of the time. */
export class TimeShare {
  private readonly allowance = new Allowance(WORK_MS_PER_S, WORK_MS_PER_S);
  private waiting = 0;

  async run<T>(work: () => T): Promise<T> {
    const { allowance } = this;
    if (this.waiting === MAX_WAITING) throw tooFast('too many requests are waiting');
    this.waiting++;
    while (allowance.waitMs > 0) await delay(allowance.waitMs, undefined, { ref: false });
    this.waiting--;
    const startedMs = performance.now();
    try {
      return work();
    } finally {
      allowance.spend(performance.now() - startedMs);
    }
  }
}

/** Replies that nobody reads would fill the memory, so past a limit the oldest are cut off. */
export class Unsent {
  private readonly replies = new Map<ServerResponse, number>();
  private bytes = 0;

  add(response: ServerResponse, bytes: number): void {
    for (const oldest of this.replies.keys()) {
      if (this.bytes + bytes <= MAX_UNSENT_BYTES) break;
      oldest.req.socket.destroy();
      this.forget(oldest);
    }
    this.replies.set(response, bytes);
    this.bytes += bytes;
    response.once('close', () => this.forget(response));
  }

  private forget(response: ServerResponse): void {
    this.bytes -= this.replies.get(response) ?? 0;
    this.replies.delete(response);
  }
}
