// games/race/physics/step.ts.

fn coast(velocity: vec3i) -> vec3i {
  return velocity + setting3(GRAVITY) - (mulQ15(velocity, vec3(setting(DRAG))) >> vec3(3));
}

fn travel(position: vec3i, velocity: vec3i) -> vec3i {
  let walls = setting3(WALLS);
  return clamp(position + roundShift3(velocity, FINE_BITS), -walls, walls);
}

fn atWall(position: vec3i) -> vec3<bool> {
  let walls = setting3(WALLS);
  return (position == walls) | (position == -walls);
}

/** Advances `ship` by one tick, in place. Returns the evidence of the work. */
fn stepShip(ship: ptr<function, Ship>, controls: i32) -> i32 {
  let moved = moveShip(ship, controls);
  return moved ^ turnShip(ship, controls);
}

fn moveShip(ship: ptr<function, Ship>, controls: i32) -> i32 {
  let q = (*ship).q;
  let nose = vec3(
    (q.w * q.w + q.x * q.x - q.y * q.y - q.z * q.z) >> 15,
    (q.x * q.y + q.w * q.z) >> 14,
    (q.x * q.z - q.w * q.y) >> 14,
  );
  let thrust = (setting(ENGINE) * throttle(controls, MAIN)) >> 5;
  let velocity = coast((*ship).velocity) + mulQ15(vec3(thrust), nose);
  let position = travel((*ship).position, velocity);
  (*ship).position = position;
  (*ship).velocity = select(velocity, -(velocity >> vec3(1)), atWall(position));
  return nose.x ^ (nose.y << 8) ^ (nose.z << 16);
}

fn turnShip(ship: ptr<function, Ship>, controls: i32) -> i32 {
  let throttles = vec2(
    throttle(controls, DOWN) - throttle(controls, UP),
    throttle(controls, LEFT) - throttle(controls, RIGHT),
  );
  let topSpin = vec2(setting(TOP_SPIN));
  let spin = clamp((*ship).spin + ((setting(BOW) * throttles) >> vec2(5)), -topSpin, topSpin);
  (*ship).spin = spin;

  let q = (*ship).q;
  let halfAngles = roundShift3(vec3(0, spin), 8);
  let pitch = halfAngles.y;
  let yaw = halfAngles.z;
  let change = vec4(
    q.y * yaw - q.z * pitch,
    q.w * pitch - q.x * yaw,
    q.w * yaw + q.x * pitch,
    q.y * pitch + q.z * yaw,
  );
  let turned = q + roundShift4(change, 16) * vec4(1, 1, 1, -1);

  let norm = dot(turned, turned);
  let excess = (norm - (1 << 30)) >> 15;
  (*ship).q = turned - roundShift4(turned * excess, 16);
  return norm;
}
