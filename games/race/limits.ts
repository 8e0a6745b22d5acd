/** The race's bounds. docs/running.md explains each. */
export const RACE_LIMITS = {
  targets: 1000,
  kernels: 16,
  asteroids: 10_000,
  /** 32-bit words, for one plug-in. */
  kernelSettings: 256,
} as const;
