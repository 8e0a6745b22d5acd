import { equals } from 'uint8arrays/equals';
import type { Bytes } from '../../protocol/crypto.js';
import type { KernelId } from '../../protocol/generated/wire.js';
import { ProtocolError } from '../../protocol/limits.js';
import type { Kernel } from './kernels/kernel.js';
import { KERNELS } from './kernels/registry.js';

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

/** Which kernels judge each epoch of a match. */
export class KernelSchedule {
  private readonly sets = new Map<string, readonly Kernel[]>();

  /** Throws a ProtocolError. A plug-in is looked for only once an epoch needs it. */
  constructor(
    private readonly ids: readonly KernelId[],
    epochs: number,
    private readonly plugIns: readonly PlugIn[],
  ) {
    for (const id of ids) if (!isPlugIn(id)) builtIn(id);
    const gap = firstGap(ids, epochs);
    if (gap !== undefined) throw new ProtocolError(`the charter has no kernel for epoch ${gap}`);
  }

  /** Every kernel that is in force in any epoch, for a backend to prepare. Never for judging a segment. */
  get all(): Kernel[] {
    return [...new Set(this.ids.map((_, index) => this.kernel(index)))];
  }

  /** In the charter's order, and the same array for epochs with the same kernels. */
  at(epoch: number): readonly Kernel[] {
    const indices = [...this.ids.keys()].filter((index) => inForce(this.ids[index], epoch));
    const key = indices.join();
    let kernels = this.sets.get(key);
    if (!kernels) this.sets.set(key, (kernels = indices.map((index) => this.kernel(index))));
    return kernels;
  }

  private kernel(index: number): Kernel {
    const id = this.ids[index];
    if (!isPlugIn(id)) return builtIn(id);
    const plugIn = this.plugIns.find(
      ({ name, version, hash }) =>
        name === id.name && version === id.version && equals(hash, id.hash),
    );
    if (!plugIn) throw new MissingPlugInError(id);
    // Drivers tell kernels apart by name, and one plug-in may be listed under several options.
    const earlier = this.ids.slice(0, index).filter(({ name }) => name === id.name).length;
    return plugIn.kernel(id.options, earlier === 0 ? id.name : `${id.name}#${earlier + 1}`);
  }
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
