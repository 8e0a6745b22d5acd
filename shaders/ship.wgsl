// games/race/physics/ship.ts.

struct Ship {
  position: vec3i,
  velocity: vec3i,
  q: vec4i,
  /** Pitch, then yaw. */
  spin: vec2i,
}

const MAIN = 0u;
const UP = 1u;
const DOWN = 2u;
const LEFT = 3u;
const RIGHT = 4u;
const THROTTLE_BITS = 6u;
const FULL_THROTTLE = 32;

fn positionAt(i: i32) -> vec3i {
  return vec3(field(0, i), field(1, i), field(2, i));
}

fn velocityAt(i: i32) -> vec3i {
  return vec3(field(3, i), field(4, i), field(5, i));
}

/** The planes have w first, and a vector has it last. */
fn orientationAt(i: i32) -> vec4i {
  return vec4(field(7, i), field(8, i), field(9, i), field(6, i));
}

fn shipAt(i: i32) -> Ship {
  return Ship(positionAt(i), velocityAt(i), orientationAt(i), vec2(field(10, i), field(11, i)));
}

fn controlsAt(i: i32) -> i32 {
  return field(12, i);
}

fn throttle(controls: i32, thruster: u32) -> i32 {
  return (controls >> (thruster * THROTTLE_BITS)) & ((1 << THROTTLE_BITS) - 1);
}

fn legalControls(controls: i32) -> bool {
  var highest = 0;
  for (var thruster = MAIN; thruster <= RIGHT; thruster++) {
    highest = max(highest, throttle(controls, thruster));
  }
  return highest <= FULL_THROTTLE && (u32(controls) >> (5 * THROTTLE_BITS)) == 0;
}
