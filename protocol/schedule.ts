import type { Rules } from './generated/wire.js';
import { LIMITS } from './limits.js';

/** Epochs after the last reveal, in which peers compare convictions and fetch what they lack. */
const SETTLING_EPOCHS = 2;

/**
 * When each step happens. As epoch e ends, a peer's envelope carries segment e, the ticket and calls
 * for e − 1, commitments for e − commitLag and reveals for e − revealLag.
 */
export class Schedule {
  readonly epochMs: number;
  /** The epochs that carry segments. */
  readonly playEpochs: number;
  /**
   * Where every segment is audited, nobody need wait for a call. But with sectors, a hidden seat can
   * fetch a segment only once it has called.
   */
  readonly auditsAll: boolean;
  readonly commitLag: number;
  readonly revealLag: number;
  readonly lastEpoch: number;
  readonly retainedEpochs: number;
  /** With sectors: how long an envelope is kept whose author's chain is not followed. */
  readonly unchainedEpochs: number;

  constructor(
    private readonly rules: Pick<
      Rules,
      'tickRate' | 'epochTicks' | 'ticks' | 'sampleRate' | 'sectors' | 'surroundings'
    >,
  ) {
    this.epochMs = this.tickMs(rules.epochTicks);
    this.playEpochs = Math.ceil(rules.ticks / rules.epochTicks);
    this.auditsAll = rules.sampleRate === 1 && !rules.sectors;
    this.commitLag = this.auditsAll ? 1 : 2;
    this.revealLag = this.commitLag + 1;
    this.lastEpoch = this.playEpochs - 1 + this.revealLag + SETTLING_EPOCHS;
    const stretch = Math.max(1, 1000 / this.epochMs);
    this.retainedEpochs = Math.ceil(LIMITS.retention * stretch);
    this.unchainedEpochs = Math.max(
      Math.ceil(LIMITS.unchained * stretch),
      (rules.surroundings?.lag ?? 0) + 1,
    );
  }

  tickMs(tick: number): number {
    return (1000 * tick) / this.rules.tickRate;
  }

  endMs(epoch: number): number {
    return this.tickMs(this.endTick(epoch));
  }

  /** Whether what ends at `tick` has come too early to be kept. */
  isFarAhead(tick: number, nowMs: number): boolean {
    return this.tickMs(tick - LIMITS.epochsAhead * this.rules.epochTicks) > nowMs;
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

  inPlay(epoch: number): boolean {
    return epoch >= 0 && epoch < this.playEpochs;
  }
}
