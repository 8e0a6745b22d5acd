/**
 * Three peaks and a checksum. A run adds to them until it meets a sample that is not plain, and
 * returns that sample's index. It calls nothing, which lets V8 keep its arrays in registers.
 */
export type Totals = Int32Array;

export const CHECKSUM = 3;
