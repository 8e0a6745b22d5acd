import type { Kernel, KernelName } from './kernel.js';
import { reach } from './reach.js';
import { replay } from './replay.js';
import { thrust } from './thrust.js';

export const KERNELS: Record<KernelName, Kernel> = { thrust, reach, replay };
export const KERNEL_NAMES = Object.keys(KERNELS) as KernelName[];
