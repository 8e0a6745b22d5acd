// Floating-point vectors, for steering and set-up. They use only + − × ÷ and √, which IEEE 754
// rounds alike everywhere. Math.hypot, sin and pow promise no such thing.

export type Vector = readonly [x: number, y: number, z: number];

export const ZERO: Vector = [0, 0, 0];

export function perAxis(value: (axis: 0 | 1 | 2) => number): Vector {
  return [value(0), value(1), value(2)];
}

export function add(a: Vector, b: Vector): Vector {
  return [a[0] + b[0], a[1] + b[1], a[2] + b[2]];
}

export function subtract(a: Vector, b: Vector): Vector {
  return [a[0] - b[0], a[1] - b[1], a[2] - b[2]];
}

export function scale(a: Vector, factor: number): Vector {
  return [a[0] * factor, a[1] * factor, a[2] * factor];
}

export function dot(a: Vector, b: Vector): number {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

export function length(a: Vector): number {
  return Math.sqrt(dot(a, a));
}

/** `a` at length 1. The zero vector has no direction, and gives +x. */
export function direction(a: Vector): Vector {
  const size = length(a);
  return size === 0 ? [1, 0, 0] : scale(a, 1 / size);
}
