// What the grid is measured against. A workgroup tries one tile of bodies against another, which it
// holds in its own memory. Each pair is tried once, by the grid's test: boxes first, then spheres.

/** How many bodies a lane keeps in registers. A tile has this many for each lane. */
const HELD = 4u;
override TILE = HELD * LANES;

var<workgroup> lows: array<vec4u, TILE>;
var<workgroup> sizes: array<vec4u, TILE>;

fn boxAt(i: u32) -> Box {
  return sweptBox(bodyAt(min(i, space.bodies - 1)));
}

@compute @workgroup_size(LANES)
fn tryAll(@builtin(workgroup_id) tiles: vec3u, @builtin(local_invocation_index) lane: u32) {
  if tiles.x < tiles.y {
    return;
  }
  let own = tiles.y * TILE + lane;
  let others = tiles.x * TILE;
  for (var k = lane; k < TILE; k += LANES) {
    let box = boxAt(others + k);
    lows[k] = vec4(box.low, 0);
    sizes[k] = vec4(box.size, 0);
  }
  workgroupBarrier();
  if overflowed() {
    return;
  }

  let held = array(boxAt(own), boxAt(own + LANES), boxAt(own + 2 * LANES), boxAt(own + 3 * LANES));
  let count = min(TILE, space.bodies - others);
  for (var k = 0u; k < count; k++) {
    let box = Box(lows[k].xyz, sizes[k].xyz);
    let near = vec4(overlap(held[0], box), overlap(held[1], box), overlap(held[2], box), overlap(held[3], box));
    if any(near) {
      for (var h = 0u; h < HELD; h++) {
        let i = own + h * LANES;
        if near[h] && i < others + k && tryPair(i, others + k) {
          return;
        }
      }
    }
  }
}
