import { InputError } from '../../trace/input.js';
import type { Answer, Order, Report, Word } from './messages.js';

/** The conductor's end of one shard. */
export class Desk {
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

  hear(word: Word): void {
    const where = this.machine === undefined ? '' : `${this.machine}: `;
    if (this.lost) return;
    this.silentMs = 0;
    if (word.type === 'busy') return;
    if (word.type === 'report') this.onReport?.(word);
    else if (word.type === 'ended') this.lose(word.why);
    else if (word.type === 'warning') this.warn(where + word.message);
    else if (word.type !== 'failure') this.answer = word;
    else if (!word.place) this.failure ??= new Error(where + word.problem);
    else {
      const place = { ...word.place, source: where + word.place.source };
      this.failure ??= new InputError(place, word.problem);
    }
  }
}
