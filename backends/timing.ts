const WARM_UP_MS = 100;
const MEASURE_MS = 300;
const REPEATS = { min: 3, max: 1001 };

export interface Timing {
  median_ms: number;
  /** Of the whole process, driver threads included. A mean: one repeat can be shorter than its clock's tick. */
  cpu_ms: number;
  repeats: number;
}

/** Times `work` once the compiler and the caches have settled. */
export async function time(work: () => unknown): Promise<Timing> {
  const warm = performance.now() + WARM_UP_MS;
  do await work();
  while (performance.now() < warm);

  const wallMs: number[] = [];
  const enough = performance.now() + MEASURE_MS;
  const cpuBefore = process.cpuUsage();
  while (
    wallMs.length < REPEATS.min ||
    (wallMs.length < REPEATS.max && performance.now() < enough)
  ) {
    const start = performance.now();
    await work();
    wallMs.push(performance.now() - start);
  }
  const { user, system } = process.cpuUsage(cpuBefore);
  const repeats = wallMs.length;
  return { median_ms: median(wallMs), cpu_ms: (user + system) / 1000 / repeats, repeats };
}

function median(values: number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}
