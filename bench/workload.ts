// What is judged: clients that each fly for two minutes, one in twenty of them a cheater.
import { flyShip } from '../backends/honest-flights.js';
import {
  allocatePlanes,
  type Batch,
  type Finding,
  type Kernel,
} from '../games/race/kernels/kernel.js';
import { METRE } from '../games/race/physics/fixed.js';
import { FIELDS } from '../games/race/physics/ship.js';

export const PARTS = ['kernels', 'stepped', 'worlds', 'matches'] as const;
export const CLIENT_TICKS = 4800;
/** 300 MB, so the samples do not fit in the CPU's cache. Further clients reuse this memory. */
export const CLIENTS = 1200;
export const FULL_LOAD = CLIENTS * CLIENT_TICKS;
export const SIZES = [1000, 10_000, 100_000, 1_000_000, FULL_LOAD, 10 * FULL_LOAD];
export const MOST_SAMPLES = 100_000_000;
/** Flying is slow, so clients are copies of this many flights. */
export const FLIGHTS = 40;
const CHEATS_ONE_IN = 20;
export const TELEPORT = { tick: 600, distance: 0.3 * METRE };

export class Workload {
  private readonly clients: Batch[] = [];
  private readonly references = new Map<string, Finding>();

  /** As many clients as it takes to have exactly `samples` to judge. */
  load(samples: number): Batch[] {
    return Array.from({ length: Math.ceil(samples / CLIENT_TICKS) }, (_, index) =>
      cut(this.client(index % CLIENTS), Math.min(CLIENT_TICKS, samples - index * CLIENT_TICKS)),
    );
  }

  /** The first `ticks` of each client, lying together as newly arrived samples would. */
  starts(clients: number, ticks: number): Batch[] {
    return Array.from({ length: clients }, (_, index) =>
      copyOf(cut(this.client(index % FLIGHTS), ticks)),
    );
  }

  /** Throws unless `findings` are the reference's on `load`, which must come from this workload. */
  verify(
    who: string,
    kernels: readonly Kernel[],
    load: readonly Batch[],
    findings: Finding[][],
  ): void {
    kernels.forEach((kernel, k) => {
      if (load.every((batch, b) => same(findings[b][k], this.reference(kernel, batch, b)))) return;
      throw new Error(`${kernel.name} on ${who} disagrees with the reference`);
    });
  }

  reference(kernel: Kernel, batch: Batch, index: number): Finding {
    const key = `${kernel.name} ${index % FLIGHTS} ${batch.length}`;
    if (!this.references.has(key)) this.references.set(key, kernel.judge(batch));
    return this.references.get(key)!;
  }

  private client(index: number): Batch {
    return (this.clients[index] ??=
      index < FLIGHTS ? fly(index) : copyOf(this.client(index % FLIGHTS)));
  }
}

export function cheats(flight: number): boolean {
  return flight % CHEATS_ONE_IN === 1;
}

function fly(index: number): Batch {
  const flight = flyShip(index, CLIENT_TICKS);
  if (cheats(index)) {
    for (let i = TELEPORT.tick; i < flight.length; i++) flight.planes.px[i] += TELEPORT.distance;
  }
  return flight;
}

function cut({ limits, lead, planes }: Batch, ticks: number): Batch {
  return { limits, length: lead + ticks, lead, planes };
}

function copyOf(flight: Batch): Batch {
  const planes = allocatePlanes(flight.length);
  for (const field of FIELDS) planes[field].set(flight.planes[field].subarray(0, flight.length));
  return { ...flight, limits: { ...flight.limits }, planes };
}

function same(a: Finding, b: Finding): boolean {
  return (
    a.firstBad === b.firstBad &&
    a.checksum === b.checksum &&
    a.peaks.every((peak, p) => peak === b.peaks[p])
  );
}
