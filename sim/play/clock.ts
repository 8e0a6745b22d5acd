import type { Machine } from '../../peer/machine.js';

export interface Span {
  startMs: number;
  endMs: number;
}

/** A machine whose clock is `offsetMs` ahead and runs `factor` times as fast during the span. */
export function misclocked(
  machine: Machine,
  { startMs, endMs }: Span,
  offsetMs: number,
  factor: number,
): Machine {
  const localAt = (trueMs: number): number =>
    trueMs < startMs || trueMs >= endMs ? trueMs : startMs + offsetMs + factor * (trueMs - startMs);
  /** The first moment from `nowMs` at which the clock reads `localMs` or more. */
  const whenReads = (localMs: number, nowMs: number): number => {
    const before = Math.max(nowMs, localMs);
    if (before < startMs) return before;
    const during = Math.max(nowMs, startMs, startMs + (localMs - startMs - offsetMs) / factor);
    return during < endMs ? during : Math.max(before, endMs);
  };
  return {
    handle: (event, nowMs) =>
      machine
        .handle(event, localAt(nowMs))
        .map((effect) =>
          effect.type === 'timer' ? { ...effect, atMs: whenReads(effect.atMs, nowMs) } : effect,
        ),
  };
}
