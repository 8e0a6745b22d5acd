import type { Effect } from '../peer/machine.js';

export interface CheckCost {
  /** How long one core takes over a whole segment, and how many samples that has. */
  segmentMs: number;
  segmentSamples: number;
  coresOf(node: number): number;
}

/**
 * When each node is done with its work. The checks that it asks for wait their turn, beside its main
 * thread. What it replays on that thread, such as a proof or a server's tick, holds up all that it sends.
 */
export class Processors {
  private readonly freeMs = { checker: new Map<number, number>(), main: new Map<number, number>() };

  constructor(private readonly cost: CheckCost) {}

  /** When a check that is asked for now has its answer. */
  checkedMs(node: number, samples: number, nowMs: number): number {
    return this.occupy(this.freeMs.checker, node, nowMs, samples);
  }

  /** When the effects of an event that came now may be carried out. */
  readyMs(node: number, effects: readonly Effect[], nowMs: number): number {
    let [samples, longest] = [0, 0];
    for (const effect of effects) {
      const note = effect.type === 'note' ? effect.note : undefined;
      if (note?.what !== 'simulated' && !(note?.what === 'checked' && note.inline)) continue;
      samples += note.samples;
      longest = Math.max(longest, note.samples);
    }
    return this.occupy(this.freeMs.main, node, nowMs, samples, longest);
  }

  /** More cores get through more movers' ticks, but those of one, the `longest`, must go in turn. */
  private occupy(
    freeMs: Map<number, number>,
    node: number,
    nowMs: number,
    samples: number,
    longest = samples,
  ): number {
    const { cost } = this;
    const sampleMs = cost.segmentMs / cost.segmentSamples;
    const startMs = Math.max(nowMs, freeMs.get(node) ?? 0);
    const sharedMs = (sampleMs * samples) / cost.coresOf(node);
    freeMs.set(node, startMs + sharedMs);
    return startMs + Math.max(sharedMs, sampleMs * Math.min(longest, cost.segmentSamples));
  }
}
