// The faults that strike a machine itself. Those that strike its packets are in net/links.ts, and clocks in clock.ts.
import type { Effect, Machine } from '../../peer/machine.js';
import type { Stored } from '../../peer/mover.js';
import type { Bytes } from '../../protocol/crypto.js';
import type { Fault } from '../scenario/adversaries.js';
import type { Scenario } from '../scenario/schema.js';
import type { Span } from './clock.js';

/** A fault that outlasts `horizonMs` never ends. */
export function spanOf(
  { start, duration }: Pick<Fault, 'start' | 'duration'>,
  horizonMs: number,
): Span {
  const endMs = 1000 * (start + duration);
  return { startMs: 1000 * start, endMs: endMs > horizonMs ? Infinity : endMs };
}

/** When a baseline's trusted node is down, if it ever is while the match lasts. */
export function serverOutage({ server: { crash } }: Scenario, horizonMs: number): Span | undefined {
  const strikes = crash && crash.duration > 0 && 1000 * crash.start <= horizonMs;
  return strikes ? spanOf(crash, horizonMs) : undefined;
}

export function strikesForGood(fault: Fault, horizonMs: number): boolean {
  const { startMs, endMs } = spanOf(fault, horizonMs);
  return startMs <= horizonMs && endMs === Infinity;
}

/** A machine that is down during each span, and comes back with nothing but what it had stored. */
export function crashing(boot: (stored: Stored) => Machine, spans: readonly Span[]): Machine {
  const store = new Map<string, Bytes>();
  const down = (nowMs: number): boolean =>
    spans.some(({ startMs, endMs }) => nowMs >= startMs && nowMs < endMs);
  const [CRASH, RETURN] = [Symbol('crash'), Symbol('return')];
  let running: { machine: Machine; awaited: WeakSet<object> } | undefined;

  /** Ties timers and checks to the running machine, so that none is delivered after a restart. */
  const own = (effect: Effect): Effect => {
    if (effect.type === 'store') store.set(effect.key, effect.bytes);
    if (effect.type === 'check') running?.awaited.add(effect.request);
    if (effect.type !== 'timer') return effect;
    const alarm = { inner: effect.alarm };
    running?.awaited.add(alarm);
    return { ...effect, alarm };
  };

  const start = (nowMs: number): Effect[] => {
    if (running || down(nowMs)) return [];
    running = { machine: boot(store), awaited: new WeakSet() };
    return running.machine.handle({ type: 'start' }, nowMs).map(own);
  };

  return {
    handle(event, nowMs) {
      if (event.type === 'start') {
        const alarms = spans.flatMap(({ startMs, endMs }): Effect[] => [
          { type: 'timer', atMs: startMs, alarm: CRASH },
          ...(endMs < Infinity ? [{ type: 'timer', atMs: endMs, alarm: RETURN } as const] : []),
        ]);
        return [...alarms, ...start(nowMs)];
      }
      if (event.type === 'timer' && event.alarm === RETURN) return start(nowMs);
      if (event.type === 'timer' && event.alarm === CRASH) {
        running = undefined;
        const forGood = spans.some(({ startMs, endMs }) => startMs <= nowMs && endMs === Infinity);
        return forGood ? [{ type: 'done' }] : [];
      }
      if (!running || (event.type === 'checked' && !running.awaited.has(event.request))) return [];
      if (event.type !== 'timer') return running.machine.handle(event, nowMs).map(own);
      const alarm = event.alarm as { inner: unknown };
      return running.awaited.has(alarm)
        ? running.machine.handle({ type: 'timer', alarm: alarm.inner }, nowMs).map(own)
        : [];
    },
  };
}
