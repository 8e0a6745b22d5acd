import { setImmediate } from 'node:timers/promises';

const WARM_UP_MS = 40;
/** Contenders take turns, so that a busy spell of the machine does not fall on one of them. */
const ROUNDS = 3;
const TURN = { ms: 60, calls: 300 };
/** A call this long needs no warming up, and takes too long to throw away. */
const LONG_CALL_MS = 500;

export interface Call {
  wallMs: number;
  /** Of the whole process, driver threads included. */
  cpuMs: number;
}

export interface Timing {
  median_ms: number;
  /** A mean: one call can be shorter than the tick of the CPU clock. */
  cpu_ms: number;
  /** The first and third quartile. */
  spread_ms: [number, number];
  /** The first call at this size. */
  warmup_ms: number;
  repeats: number;
}

export interface Contender {
  call(): Promise<Call>;
  /** Whether it needs more warming up, however long it has had. */
  cold?(): boolean;
}

export async function timed<T>(work: () => T | Promise<T>): Promise<Call & { result: T }> {
  const cpuBefore = process.cpuUsage();
  const start = performance.now();
  const result = await work();
  const wallMs = performance.now() - start;
  const { user, system } = process.cpuUsage(cpuBefore);
  return { wallMs, cpuMs: (user + system) / 1000, result };
}

export async function timeAll(
  contenders: readonly Contender[],
  signal?: AbortSignal,
): Promise<Timing[]> {
  const runs = [];
  for (const contender of contenders) {
    const warmUps = await turn(contender, WARM_UP_MS, signal);
    while (contender.cold?.()) warmUps.push(await contender.call());
    runs.push({ contender, first: warmUps[0], long: warmUps.length === 1, calls: [] as Call[] });
  }
  for (let round = 0; round < ROUNDS; round++) {
    for (const { contender, long, calls } of runs) {
      if (long && round === 0) continue;
      const taken = await turn(contender, TURN.ms, signal);
      // The first call of a turn finds the caches full of another contender's data.
      calls.push(...taken.slice(taken.length > 1 ? 1 : 0));
    }
  }
  return runs.map(({ first, long, calls }) => {
    // A first call may have been long only because it was the first.
    const typical = long && calls.every(({ wallMs }) => wallMs >= LONG_CALL_MS);
    return summarise(first, typical ? [first, ...calls] : calls);
  });
}

export function summarise(first: Call, calls: readonly Call[]): Timing {
  const sorted = calls.map(({ wallMs }) => wallMs).sort((a, b) => a - b);
  const quantile = (share: number): number => {
    const at = share * (sorted.length - 1);
    const below = sorted[Math.floor(at)];
    return below + (sorted[Math.ceil(at)] - below) * (at % 1);
  };
  return {
    median_ms: quantile(0.5),
    cpu_ms: calls.reduce((sum, call) => sum + call.cpuMs, 0) / calls.length,
    spread_ms: [quantile(0.25), quantile(0.75)],
    warmup_ms: first.wallMs,
    repeats: calls.length,
  };
}

async function turn(contender: Contender, ms: number, signal?: AbortSignal): Promise<Call[]> {
  // Calls on one thread never leave the microtask queue, where no Ctrl-C can be heard.
  await setImmediate();
  signal?.throwIfAborted();
  const calls: Call[] = [];
  const until = performance.now() + ms;
  do calls.push(await contender.call());
  while (
    calls.length === 1
      ? calls[0].wallMs < LONG_CALL_MS
      : calls.length < TURN.calls && performance.now() < until
  );
  return calls;
}
