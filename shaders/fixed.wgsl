// games/race/physics/fixed.ts, on three axes at once.

const FINE_BITS = 8u;

fn mulQ15(a: vec3i, b: vec3i) -> vec3i {
  return (a >> vec3(15)) * b + (((a & vec3(0x7fff)) * b) >> vec3(15));
}

fn roundShift3(x: vec3i, bits: u32) -> vec3i {
  return (x + (1i << (bits - 1))) >> vec3(bits);
}

fn roundShift4(x: vec4i, bits: u32) -> vec4i {
  return (x + (1i << (bits - 1))) >> vec4(bits);
}

fn exceeds(x: vec3i, bound: vec3i) -> bool {
  return any((x > bound) | (x < -bound));
}
