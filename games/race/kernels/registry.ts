import { contact } from './contact.js';
import type { Kernel, KernelName } from './kernel.js';
import { reach } from './reach.js';
import { replay } from './replay.js';
import { thrust } from './thrust.js';

export const KERNELS: Record<KernelName, Kernel> = { thrust, reach, replay, contact };
/** A kernel's place here is its code on a device. */
export const BUILT_IN: readonly Kernel[] = Object.values(KERNELS);
export const KERNEL_NAMES = Object.keys(KERNELS) as KernelName[];
