// `bench --only matches`: what whole matches on the virtual network cost this machine.
import { runScenario } from '../sim/play/run.js';
import { loadScenario } from '../sim/scenario/load.js';
import type { Scenario } from '../sim/scenario/schema.js';

export const MATCH_PEERS = [32, 300, 1200];
const SECONDS = 30;
/** The side of the cube of arena that there is for each ship. */
const ROOM_M = 400;

export interface MatchTiming {
  peers: number;
  /** Of play. The match goes on for a few epochs more, to settle. */
  duration_s: number;
  wall_s: number;
  /** Of all threads. */
  cpu_s: number;
  times_real_time: number;
  /** The most that the process had held by the end of this match. */
  peak_bytes: number;
  detection_rate: number | null;
  false_convictions: number | null;
  digest: string;
}

/** `armada` at each size, smallest first, and at its own density. Throws an InputError. */
export function matchesOf(sizes: readonly number[]): Scenario[] {
  return [...new Set(sizes)]
    .sort((a, b) => a - b)
    .map((peers) => {
      const side = Math.round(ROOM_M * Math.cbrt(peers));
      const changes = {
        peers,
        duration: SECONDS,
        'physics.bounds': [side, side, side],
        cheaters: [{ count: Math.ceil(peers / 50), cheat: 'thrust-boost', factor: 1.2 }],
      };
      const overrides = Object.entries(changes).map(([key, value]) => ({
        flag: `--peers ${peers}`,
        key,
        value: JSON.stringify(value),
      }));
      return loadScenario('armada', overrides).scenario;
    });
}

/** A match that `signal` cuts short has no row. */
export async function timeMatches(
  scenarios: readonly Scenario[],
  { signal, progress }: { signal?: AbortSignal; progress: (doing: string) => void },
): Promise<MatchTiming[]> {
  const rows: MatchTiming[] = [];
  for (const scenario of scenarios) {
    const { peers } = scenario;
    progress(`playing ${peers.toLocaleString('en-US')} peers`);
    const [cpuBefore, startMs] = [process.cpuUsage(), performance.now()];
    const { result } = await runScenario(scenario, { signal });
    if (result.interrupted) break;
    const wall_s = (performance.now() - startMs) / 1000;
    const { user, system } = process.cpuUsage(cpuBefore);
    const { detection_rate, false_convictions } = result.metrics;
    rows.push({
      peers,
      duration_s: SECONDS,
      wall_s,
      cpu_s: (user + system) / 1e6,
      times_real_time: SECONDS / wall_s,
      peak_bytes: 1024 * process.resourceUsage().maxRSS,
      detection_rate,
      false_convictions,
      digest: result.digest,
    });
  }
  return rows;
}
