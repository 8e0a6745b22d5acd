// `pushesFrom` and `fly` of backends/world/reference.ts.

/** Counts each body's contacts, where the host has found the pairs. */
@compute @workgroup_size(LANES)
fn countCrowds(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
  let found = listed.found;
  for (var slot = id.x; slot < found; slot += groups.x * LANES) {
    let pair = pairs[slot];
    joinCrowd(pair.x, bodyAt(pair.x));
    joinCrowd(pair.y, bodyAt(pair.y));
  }
}

fn meet(i: u32, own: Body, other: Body, contact: Touch, crowd: i32) {
  if own.mass == IMMOVABLE {
    return;
  }
  let push = rebound(own, other, contact, crowd, space.restitution);
  for (var axis = 0; axis < 3; axis++) {
    atomicAdd(&tallies[i].position[axis], push.position[axis]);
    atomicAdd(&tallies[i].velocity[axis], push.velocity[axis]);
  }
}

@compute @workgroup_size(LANES)
fn resolve(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
  let found = listed.found;
  if id.x == 0 {
    listed.pairs = found;
    listed.ticks += u32(found <= space.room);
  }
  if found > space.room {
    return;
  }
  let threads = groups.x * LANES;
  // A thread for each side of a pair.
  for (var slot = id.x; slot < 2 * found; slot += threads) {
    let lower = slot % 2 == 0;
    let pair = select(pairs[slot / 2].yx, pairs[slot / 2], lower);
    let own = bodyAt(pair.x);
    let other = bodyAt(pair.y);
    let crowd = max(atomicLoad(&crowds[pair.x]), atomicLoad(&crowds[pair.y]));
    meet(pair.x, own, other, touch(own, other, select(1, -1, lower)), crowd);
  }
  emptyGrid(id.x, threads);
  if id.x < space.wells {
    listed.wells[id.x] = bodyAt(id.x);
  }
}

/** Leaves the tally blank for the next tick. */
fn takeTally(i: u32) -> Push {
  var push = Push();
  if atomicLoad(&crowds[i]) != 0 {
    atomicStore(&crowds[i], 0);
    for (var axis = 0; axis < 3; axis++) {
      push.position[axis] = atomicExchange(&tallies[i].position[axis], 0);
      push.velocity[axis] = atomicExchange(&tallies[i].velocity[axis], 0);
    }
  }
  return push;
}

fn flown(body: Body, push: Push) -> Body {
  let pushed = body.velocity + push.velocity;
  let velocity = pushed + space.gravity - (mulQ15(pushed, vec3(space.drag)) >> vec3(3));
  let free = body.position + push.position + roundShift3(velocity, FINE_BITS);
  // Not `clamp`: a body may be wider than the arena, and then the bounds are the wrong way round.
  let wall = space.walls - body.radius;
  let position = select(select(free, -wall, free < -wall), wall, free > wall);
  let atWall = (position == wall) | (position == -wall);
  return Body(position, body.radius, select(velocity, -(velocity >> vec3(1)), atWall), body.mass);
}

@compute @workgroup_size(LANES)
fn fly(@builtin(global_invocation_id) id: vec3u) {
  let i = id.x;
  if i >= space.bodies || overflowed() {
    return;
  }
  if i == 0 {
    atomicStore(&progress.found, 0);
  }
  var body = bodyAt(i);
  let layerBefore = layerOf(sweptBox(body), body);
  var push = takeTally(i);
  if body.mass == IMMOVABLE {
    body.position += strideOf(body.velocity);
  } else {
    for (var well = 0u; well < space.wells; well++) {
      push.velocity += attraction(body, progress.wells[well], space.pulls[well / 4][well % 4]);
    }
    push = capSpeed(push, body);
    body = flown(body, push);
  }
  bodies[i] = array(vec4(body.position, body.radius), vec4(body.velocity, body.mass));
  // The host can read only the last tick's pushes.
  if progress.ticks == progress.queued {
    pushes[i] = array(vec4(push.position, 0), vec4(push.velocity, 0));
  }
  // Few bodies change layer, so few threads contend for the word that marks the layers.
  let layer = file(i, body);
  if layer != layerBefore {
    markUsed(layer);
  }
}
