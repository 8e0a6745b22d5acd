// `gap` in games/race/kernels/kernel.ts.

/**
 * The largest magnitude among three differences. That of −2³¹ counts as 2³¹ − 1. Unsigned, because
 * with signed `abs` and `max` NVIDIA's driver 580 gives a smaller value than it should.
 */
fn widestGap(differences: vec3i) -> i32 {
  let bits = vec3u(differences);
  let gaps = min(bits, vec3u() - bits);
  return i32(min(max(max(gaps.x, gaps.y), gaps.z), 0x7fffffffu));
}
