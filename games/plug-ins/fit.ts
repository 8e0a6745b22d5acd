import { InputError } from '../../io/input-error.js';
import type { Kernel } from '../race/kernels/kernel.js';
import type { Limits } from '../race/physics/limits.js';
import { longestLead } from '../race/race.js';

/** Throws an InputError unless the plug-in in `file` can judge the segments of such a mover. */
export function checkFit(kernel: Kernel, limits: Limits, file: string): void {
  kernel.words(limits);
  const [history, most] = [kernel.history(limits), longestLead(limits.tickRate)];
  if (history <= most) return;
  throw new InputError(
    { source: file },
    `its history is ${history} samples, and at ${limits.tickRate} ticks a second a segment's lead-in has ${most}`,
  );
}
