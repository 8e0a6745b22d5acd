import type { Bytes } from '../../protocol/crypto.js';
import { errorOf } from './failure.js';
import type { Answer, Order, Report, ShardMessage } from './messages.js';

/** The coordinator's end of one shard. */
export class ShardHandle {
  /** The answer to the last order, once it has come. */
  answer?: Answer;
  failure?: Error;
  /** Set once the shard is gone for good: whether its machine or only its process was lost, and why. */
  loss?: { what: string; why: string };
  /** How long the coordinator has waited for the shard's next message. */
  silentMs = 0;
  onReport?: (report: Report) => void;
  onPage?: (chain: number, page: Bytes) => void;

  constructor(
    readonly peers: readonly number[],
    private readonly deliver: (order: Order) => void,
    private readonly warn: (message: string) => void,
    /** Set if the shard is on another machine. */
    readonly machine?: string,
  ) {}

  get lost(): boolean {
    return this.loss !== undefined;
  }

  lose(why: string, what = `a process of ${this.machine ?? 'this machine'}`): void {
    this.loss ??= { what, why };
  }

  send(order: Order): void {
    this.answer = undefined;
    this.deliver(order);
  }

  receive(message: ShardMessage): void {
    const where = this.machine === undefined ? '' : `${this.machine}: `;
    if (this.lost) return;
    this.silentMs = 0;
    if (message.type === 'busy') return;
    if (message.type === 'report') this.onReport?.(message);
    else if (message.type === 'page') this.onPage?.(message.chain, message.page);
    else if (message.type === 'ended') this.lose(message.why);
    else if (message.type === 'warning') this.warn(where + message.message);
    else if (message.type !== 'failure') this.answer = message;
    else this.failure ??= errorOf(message, where);
  }
}
