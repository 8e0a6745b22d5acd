// games/race/kernels/legal.ts.

fn outsideWalls(position: vec3i) -> bool {
  return exceeds(position, setting3(WALLS));
}

fn quarterNorm(q: vec4i) -> i32 {
  let halved = clamp(q >> vec4(1), vec4(-20000), vec4(20000));
  return dot(halved, halved);
}

fn illegal(position: vec3i, velocity: vec3i, q: vec4i) -> bool {
  let notUnit = abs(quarterNorm(q) - (1 << 28)) > (1 << 21);
  return outsideWalls(position) | exceeds(velocity, vec3(setting(TOP_SPEED))) | notUnit;
}
