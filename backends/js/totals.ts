/**
 * Three peaks and a checksum. A fast path adds to them until it meets a sample that it cannot
 * judge, and returns that sample's index. It calls nothing, so V8 keeps its arrays in registers.
 */
export type Totals = Int32Array;

export const CHECKSUM = 3;
