// Vectors of eight 16-bit numbers. In pairs, one instruction gives the sum of two products.

/** a₀ b₀ a₁ b₁ a₂ b₂ a₃ b₃ */
export function lowPairs(a: v128, b: v128): v128 {
  return i16x8.shuffle(a, b, 0, 8, 1, 9, 2, 10, 3, 11);
}

/** a₄ b₄ a₅ b₅ a₆ b₆ a₇ b₇ */
export function highPairs(a: v128, b: v128): v128 {
  return i16x8.shuffle(a, b, 4, 12, 5, 13, 6, 14, 7, 15);
}

export function dot(a: v128, b: v128): v128 {
  return i32x4.dot_i16x8_s(a, b);
}
