// games/race/kernels/sphere.ts.

const COMPONENT_CAP = vec3i(26754);

fn lengthSquared(v: vec3i, shift: i32) -> i32 {
  let capped = clamp(v >> vec3(u32(shift)), -COMPONENT_CAP, COMPONENT_CAP);
  return dot(capped, capped);
}
