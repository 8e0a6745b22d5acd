import { equals } from 'uint8arrays/equals';
import type { Bytes } from '../../protocol/crypto.js';
import type { Rules } from '../../protocol/generated/wire.js';
import { ProtocolError, within } from '../../protocol/limits.js';
import type { KernelId, Options } from './generated/race.js';
import { failClosed } from './kernels/fail-closed.js';
import type { Kernel } from './kernels/kernel.js';
import { KERNELS } from './kernels/registry.js';
import { longestLead } from './kernels/thrust.js';
import { FIELDS, type Field } from './physics/ship.js';
import { maskOf, POSITION, VELOCITY } from './samples.js';

/** A kernel whose code the user has supplied. A charter names one by its hash, and never holds code. */
export interface PlugIn {
  readonly name: string;
  readonly version: number;
  /** The hash of its code and its shader. */
  readonly hash: Bytes;
  /** The kernel under these `options`, which are JSON. The same arguments give the same object. */
  kernel(options: string, name: string): Kernel;
}

/** An epoch cannot be judged here, because a plug-in is missing. It is no verdict on any peer. */
export class MissingPlugInError extends Error {
  override name = 'MissingPlugInError';

  constructor(readonly wanted: KernelId) {
    super(`the plug-in ${JSON.stringify(wanted.name)} was not supplied`);
  }
}

/** The epochs in which a kernel is in force, both ends included. */
export type EpochRange = Pick<KernelId, 'firstEpoch' | 'lastEpoch'>;

export function inForce({ firstEpoch, lastEpoch = Infinity }: EpochRange, epoch: number): boolean {
  return epoch >= firstEpoch && epoch <= lastEpoch;
}

export function isPlugIn({ hash }: KernelId): boolean {
  return hash.length > 0;
}

/** The first of a match's `epochs` in which no kernel is in force. */
export function firstGap(ranges: readonly EpochRange[], epochs: number): number | undefined {
  const gaps = [0, ...ranges.map(({ lastEpoch = Infinity }) => lastEpoch + 1)].filter(
    (epoch) => epoch < epochs && !ranges.some((range) => inForce(range, epoch)),
  );
  return gaps.length > 0 ? Math.min(...gaps) : undefined;
}

/** How an epoch's segments are written and judged. It takes no plug-in's code to know. */
export interface EpochPlan {
  /** Whether they give their controls, and not their samples. */
  stepped: boolean;
  /** What they give of each tick, by replay or as samples. */
  fields: readonly Field[];
  /** The kernels that judge those samples, by their places in the charter. */
  judges: readonly number[];
  /** How many samples back those kernels read. */
  history: number;
  /** The same for epochs that are judged alike. */
  ruleset: string;
}

/** Which kernels judge each epoch of a match. */
export class KernelSchedule {
  private readonly ids: readonly KernelId[];
  /** The epochs at which the kernels in force change, in order, and the plan from each on. */
  private readonly changes: { from: number; plan: EpochPlan }[];
  private readonly sets = new Map<string, readonly Kernel[]>();

  /** Throws a ProtocolError. A plug-in is looked for only once an epoch needs it. */
  constructor(
    private readonly options: Options,
    private readonly rules: Pick<Rules, 'tickRate' | 'epochTicks' | 'ticks'>,
    private readonly plugIns: readonly PlugIn[],
  ) {
    const ids = (this.ids = options.kernels);
    const epochs = Math.ceil(rules.ticks / rules.epochTicks);
    checkKernels(ids, epochs);
    for (const { history = 0 } of ids.filter(isPlugIn))
      within("plug-in's history", history, 1, longestLead(rules.tickRate));
    this.changes = ids
      .flatMap(({ firstEpoch, lastEpoch = Infinity }) => [firstEpoch, lastEpoch + 1])
      .flatMap((epoch) => [epoch, epoch + this.leadEpochs])
      .filter((epoch) => epoch < epochs)
      .sort((a, b) => a - b)
      .map((from) => ({ from, plan: this.plan(from) }));
  }

  /** Every kernel that is in force in any epoch, for a backend to prepare. Never for judging a segment. */
  get all(): Kernel[] {
    return [...new Set(this.ids.map((_, index) => this.kernel(index)))];
  }

  planAt(epoch: number): EpochPlan {
    return this.changes.findLast(({ from }) => from <= epoch)!.plan;
  }

  /** The plan's judges: in the charter's order, and the same array for epochs with the same kernels. */
  at(epoch: number): readonly Kernel[] {
    const { judges, ruleset } = this.planAt(epoch);
    let kernels = this.sets.get(ruleset);
    if (!kernels) this.sets.set(ruleset, (kernels = judges.map((index) => this.kernel(index))));
    return kernels;
  }

  /**
   * How many samples before an epoch its segment holds. A history is checked against the segment
   * before, so where epochs are short, those that lead up to a kernel's first must pass it along.
   */
  historyAt(epoch: number): number {
    let most = this.planAt(epoch).history;
    for (const { from, plan } of this.changes) {
      if (from > epoch)
        most = Math.max(most, plan.history - (from - epoch) * this.rules.epochTicks);
    }
    return most;
  }

  /** How many epochs the longest history reaches into. */
  private get leadEpochs(): number {
    return Math.ceil(longestLead(this.rules.tickRate) / this.rules.epochTicks);
  }

  private isStepped(epoch: number): boolean {
    const has = (kernel: Kernel): boolean =>
      this.ids.some((id) => inForce(id, epoch) && !isPlugIn(id) && builtIn(id) === kernel);
    return has(KERNELS.replay) && (!this.options.surroundings || has(KERNELS.contact));
  }

  private plan(epoch: number): EpochPlan {
    const { ids, options } = this;
    const stepped = this.isStepped(epoch);
    // A replay leaves nothing for the other built-in kernels to find, unless it starts from a
    // velocity that only a sampled segment vouches for. `thrust` holds that to the path before.
    const earlier = Array.from(
      { length: Math.min(epoch, this.leadEpochs) },
      (_, i) => epoch - 1 - i,
    );
    const afterSamples = earlier.some((one) => !this.isStepped(one));
    const needed = (id: KernelId): boolean =>
      !stepped || isPlugIn(id) || (afterSamples && builtIn(id) === KERNELS.thrust);
    const judges = [...ids.keys()].filter((i) => inForce(ids[i], epoch) && needed(ids[i]));
    const needs = judges.map((index) => this.needsOf(ids[index]));
    // It takes the velocity to tell whether two ships met.
    const always = options.surroundings?.collisions ? [...POSITION, ...VELOCITY] : POSITION;
    const mask = needs.reduce((all, { fields }) => all | fields, options.shownFields);
    return {
      stepped,
      fields: FIELDS.filter((field) => stepped || always.includes(field) || mask & maskOf([field])),
      judges,
      history: Math.max(1, ...needs.map(({ history }) => history)),
      ruleset: `${stepped ? 'stepped' : 'sampled'}:${judges.join()}`,
    };
  }

  private needsOf(id: KernelId): { fields: number; history: number } {
    if (isPlugIn(id)) return { fields: id.fields ?? 0, history: id.history! };
    const kernel = builtIn(id);
    const history = kernel === KERNELS.thrust ? longestLead(this.rules.tickRate) : 1;
    return { fields: maskOf(kernel.fields), history };
  }

  private kernel(index: number): Kernel {
    const kernel = kernelAt(this.ids, index, this.plugIns);
    return isPlugIn(this.ids[index]) ? failClosed(kernel) : kernel;
  }
}

/** The kernel that a charter lists at `index`. Throws a MissingPlugInError or a ProtocolError. */
export function kernelAt(
  ids: readonly KernelId[],
  index: number,
  plugIns: readonly PlugIn[],
): Kernel {
  const id = ids[index];
  if (!isPlugIn(id)) return builtIn(id);
  const plugIn = plugIns.find(
    ({ name, version, hash }) =>
      name === id.name && version === id.version && equals(hash, id.hash),
  );
  if (!plugIn) throw new MissingPlugInError(id);
  // Drivers tell kernels apart by name, and one plug-in may be listed under several options.
  const earlier = ids.slice(0, index).filter(({ name }) => name === id.name).length;
  return plugIn.kernel(id.options, earlier === 0 ? id.name : `${id.name}#${earlier + 1}`);
}

/** Throws a ProtocolError unless each of the `epochs` has a kernel, and every built-in one is known. */
export function checkKernels(ids: readonly KernelId[], epochs: number): void {
  for (const id of ids) if (!isPlugIn(id)) builtIn(id);
  const gap = firstGap(ids, epochs);
  if (gap !== undefined) throw new ProtocolError(`the charter has no kernel for epoch ${gap}`);
}

function builtIn({ name, version }: KernelId): Kernel {
  const kernel = Object.values(KERNELS).find(
    (known) => known.name === name && known.version === version,
  );
  if (kernel) return kernel;
  throw new ProtocolError(
    `this program has no version ${version} of the kernel ${JSON.stringify(name)}`,
  );
}
