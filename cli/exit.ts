export const EXIT = {
  fine: 0,
  /** An `expect` failed, a proof is invalid, or a plug-in does not comply. */
  failed: 1,
  badInput: 2,
  bug: 3,
  /** As a shell reports Ctrl-C. */
  interrupted: 130,
} as const;
