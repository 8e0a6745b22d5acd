import { InputError } from '../../io/input-error.js';
import type { Answer, Order, Report, ShardMessage } from './messages.js';

/** The conductor's end of one shard. */
export class ShardHandle {
  /** To the last order, once it has come. */
  answer?: Answer;
  failure?: Error;
  /** Set once it is gone for good: what was lost, its machine or only its process, and why. */
  loss?: { what: string; why: string };
  /** How long the conductor has listened for its next word. */
  silentMs = 0;
  onReport?: (report: Report) => void;

  constructor(
    readonly peers: readonly number[],
    private readonly deliver: (order: Order) => void,
    private readonly warn: (message: string) => void,
    /** Set if it is on another machine. */
    readonly machine?: string,
  ) {}

  get lost(): boolean {
    return this.loss !== undefined;
  }

  lose(why: string, what = `a process of ${this.machine ?? 'this machine'}`): void {
    this.loss ??= { what, why };
  }

  give(order: Order): void {
    this.answer = undefined;
    this.deliver(order);
  }

  hear(message: ShardMessage): void {
    const where = this.machine === undefined ? '' : `${this.machine}: `;
    if (this.lost) return;
    this.silentMs = 0;
    if (message.type === 'busy') return;
    if (message.type === 'report') this.onReport?.(message);
    else if (message.type === 'ended') this.lose(message.why);
    else if (message.type === 'warning') this.warn(where + message.message);
    else if (message.type !== 'failure') this.answer = message;
    else if (!message.place) this.failure ??= new Error(where + message.problem);
    else {
      const place = { ...message.place, source: where + message.place.source };
      this.failure ??= new InputError(place, message.problem);
    }
  }
}
