// A server that stamps rows as they arrive gives a stalled player a pause, and then a bunch of rows
// within a few milliseconds. That reads as a burst of speed which never happened.
import { GAP } from './gap.js';
import { interval, STRIDES_S } from './meter.js';
import type { Violation } from './violations.js';

/** In a bunch, rows come at least this many times as fast as before the pause. */
const BUNCHED = 4;
const LEAST_ROWS = 3;
/** In a stall, a mover may go this many times as fast as before it, or as its limit allows. */
const FASTER = 2;
/** Or else a long pause would allow any speed. */
const MOST_SPEEDING_S = 1;
const MOST_KEPT = 1000;
/** For so long after a bunch, the longest stride still reads a sample of it. */
const AFTERMATH_S = 2 * STRIDES_S.at(-1)!;

interface Stall {
  /** The last row before the pause, and the first and last of the bunch. */
  beforeS: number;
  firstS: number;
  lastS: number;
  rows: number;
  /** The interval between rows, and the speed, before the pause. */
  usualS: number;
  usualSpeed: number;
  /** From row to row of the bunch and its aftermath, had they been evenly spaced. */
  topSpeed: number;
}

const endOf = ({ lastS, usualS }: Stall): number => lastS + 2 * usualS + AFTERMATH_S;

/** Finds one track's stalls. */
export class Stalls {
  private readonly found: Stall[] = [];
  private open?: Stall;
  /** The last row's t, x, y and z. */
  private readonly last = new Float64Array(4).fill(NaN);
  private usualS = Infinity;
  private usualMetres = 0;

  /** Takes each row. */
  see(seconds: number, x: number, y: number, z: number): void {
    const { open, last, usualS, usualMetres } = this;
    const lastS = last[0];
    const apartS = seconds - lastS;
    const metres = Math.sqrt((x - last[1]) ** 2 + (y - last[2]) ** 2 + (z - last[3]) ** 2);
    last[0] = seconds;
    last[1] = x;
    last[2] = y;
    last[3] = z;
    if (open && apartS < usualS / BUNCHED) {
      open.lastS = seconds;
      open.rows++;
      open.topSpeed = Math.max(open.topSpeed, metres / usualS);
      return;
    }
    if (open) this.close();
    const latest = this.found.at(-1);
    if (latest && seconds <= endOf(latest))
      latest.topSpeed = Math.max(latest.topSpeed, metres / Math.max(apartS, latest.usualS));
    if (apartS > GAP * usualS && !open) {
      const times = { beforeS: lastS, firstS: seconds, lastS: seconds };
      this.open = {
        ...times,
        rows: 1,
        usualS,
        usualSpeed: usualMetres / usualS,
        topSpeed: metres / usualS,
      };
    } else if (apartS > 0) {
      this.usualS = apartS;
      this.usualMetres = metres;
    }
  }

  /** Call it after the track's last row. */
  close(): void {
    if (this.open && this.open.rows >= LEAST_ROWS && this.found.length < MOST_KEPT)
      this.found.push(this.open);
    this.open = undefined;
  }

  /** Of the first, for a person. Undefined if there is none. */
  get description(): string | undefined {
    if (this.found.length === 0) return undefined;
    const [{ beforeS, firstS, lastS, rows }, ...more] = this.found;
    const again = more.length > 0 ? `, and ${more.length} more times` : '';
    return `its stamps are bunched at ${Number(firstS.toFixed(3))} s${again}: ${rows} rows come within ${interval(lastS - firstS)} after a pause of ${interval(firstS - beforeS)}, as when rows are stamped on arrival after a stall; log the sender's own time or tick`;
  }

  /** Whether it lies in a stall whose rows, evenly spaced, would be ordinary movement. */
  explains({ kernel, fromS, toS }: Violation, limit: number): boolean {
    return this.found.some((stall) => {
      const { beforeS, firstS, lastS, rows, usualS, usualSpeed, topSpeed } = stall;
      const speedingS = Math.min(MOST_SPEEDING_S, lastS - beforeS);
      const allowed = kernel === 'thrust' ? usualSpeed + limit * speedingS : limit;
      return (
        fromS >= firstS &&
        toS <= endOf(stall) &&
        (rows - 1) * usualS <= lastS - beforeS &&
        topSpeed <= FASTER * Math.max(usualSpeed, allowed)
      );
    });
  }
}
