// games/race/physics/fixed.ts, one number at a time.

export const METRE = 1 << 16;
export const FINE_METRE = 1 << 24;
export const UNIT = 1 << 15;

export function timesQ15(a: i32, b: i32): i32 {
  return <i32>((<i64>a * b) >> 15);
}

export function root(x: i32): i32 {
  return <i32>sqrt<f64>(x);
}

export function bitsOver(x: i32, bits: i32): i32 {
  return 32 - clz(x) - bits;
}
