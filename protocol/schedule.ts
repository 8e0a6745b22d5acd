import type { Rules } from './generated/wire.js';
import { LIMITS } from './limits.js';

/** The share of an epoch that is allowed for the network, and for clocks that differ. */
export const GRACE = 0.5;

/** After play, one epoch for the last calls, one for their answers, and one to compare convictions. */
export const SETTLING_EPOCHS = 3;
/** A page of a chain holds at most so many epochs and ticks, so that it fits in a packet. */
const PAGE = { epochs: 32, ticks: 2048 };

/** Whether players may join and leave, and end the match early. */
export function isOpen({ admitter }: Pick<Rules, 'admitter'>): boolean {
  return admitter.length > 0;
}

/** The `ticks` of an open match with no duration: whole epochs, and few enough for a signed 32-bit word. */
export function endlessTicks({ epochTicks }: Pick<Rules, 'epochTicks'>): number {
  return Math.floor(2 ** 30 / epochTicks) * epochTicks;
}

/**
 * When each step happens. As epoch e ends, a peer's envelope carries segment e, its calls for e − 1,
 * and the votes that it has cast since its last.
 */
export class Schedule {
  readonly epochMs: number;
  /** The epochs that carry segments, unless the match is ended early. */
  readonly playEpochs: number;
  readonly lastEpoch: number;
  readonly retainedEpochs: number;
  readonly pageEpochs: number;

  constructor(private readonly rules: Pick<Rules, 'tickRate' | 'epochTicks' | 'ticks'>) {
    this.epochMs = this.tickMs(rules.epochTicks);
    this.playEpochs = Math.ceil(rules.ticks / rules.epochTicks);
    this.lastEpoch = this.playEpochs - 1 + SETTLING_EPOCHS;
    this.retainedEpochs = this.atLeast(LIMITS.retention);
    this.pageEpochs = Math.min(PAGE.epochs, Math.floor(PAGE.ticks / rules.epochTicks));
  }

  /** In epochs: that many epochs or seconds, whichever is longer. */
  atLeast(epochsOrSeconds: number): number {
    return Math.ceil(epochsOrSeconds * Math.max(1, 1000 / this.epochMs));
  }

  tickMs(tick: number): number {
    return (1000 * tick) / this.rules.tickRate;
  }

  endMs(epoch: number): number {
    return this.tickMs(this.endTick(epoch));
  }

  /** Whether a header of `epoch` has come sooner than two honest clocks could explain. */
  isEarly(epoch: number, nowMs: number): boolean {
    return this.endMs(epoch) - nowMs > GRACE * this.epochMs;
  }

  /** Tick 0 is the start, so an epoch's own ticks start one after its boundary. */
  firstTick(epoch: number): number {
    return epoch * this.rules.epochTicks + 1;
  }

  endTick(epoch: number): number {
    return (epoch + 1) * this.rules.epochTicks;
  }

  /** How many of an epoch's ticks are played by a mover who stops at `lastTick`. */
  ticksIn(epoch: number, lastTick: number): number {
    const { epochTicks } = this.rules;
    return Math.max(0, Math.min(epochTicks, lastTick - epoch * epochTicks));
  }

  epochOf(tick: number): number {
    return Math.floor((tick - 1) / this.rules.epochTicks);
  }

  /** The epoch from which a decision of now can hold. A second at least is left for all to hear of it. */
  nextOpenEpoch(nowMs: number): number {
    return Math.floor(nowMs / this.epochMs) + 1 + this.atLeast(1);
  }

  inPlay(epoch: number): boolean {
    return epoch >= 0 && epoch < this.playEpochs;
  }
}
