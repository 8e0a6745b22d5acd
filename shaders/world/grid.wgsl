// Uniform grids, hashed into one table of linked lists, which cannot fill.
//
// A body's level is the number of bits in the width of its swept box, and the cells of a level are
// twice as wide as its widest box can be. A body is filed once, in the cell of its box's low corner.
// So all that it can meet on its own level, or on a coarser one, is in two cells along each axis.
// Each level has two layers, of movable bodies and of immovable ones, so that a crowd whose members
// cannot touch each other is never searched by them.

struct Grid {
  /** A bit for each level that has had a movable body since `fileAll`; then the same for immovable. */
  levels: array<atomic<u32>, 2>,
  /** The link to each bucket's first body: its number plus one, or zero. */
  heads: array<atomic<u32>>,
}

/** The same buffer, for a pass that files nothing: a GPU does not cache atomic loads. */
struct FiledGrid {
  levels: array<u32, 2>,
  heads: array<u32>,
}

const LINK_BITS = 24u;

@group(0) @binding(7) var<storage, read_write> grid: Grid;
@group(0) @binding(7) var<storage, read_write> filed: FiledGrid;
/** A body in one load: its box's low corner, and then its layer above the link to the next body. */
@group(0) @binding(8) var<storage, read_write> entries: array<vec4u>;

fn layerOf(box: Box, body: Body) -> u32 {
  let level = 32 - countLeadingZeros(box.size.x | box.size.y | box.size.z);
  return 2 * level + u32(body.mass == IMMOVABLE);
}

/** Cells that are neighbours along x have neighbouring buckets, which are fetched together. */
fn bucketOf(cell: vec3u, layer: u32) -> u32 {
  let row = cell.y * 0xd1b54a33u + cell.z * 0xabc98389u + layer * 0x8cb92ba7u;
  let mixed = (row ^ (row >> 15)) * 0x2c1b3c6du;
  return (cell.x + (mixed ^ (mixed >> 15))) & (space.buckets - 1);
}

/** Returns the body's layer. */
fn file(i: u32, body: Body) -> u32 {
  let box = sweptBox(body);
  let layer = layerOf(box, body);
  let next = atomicExchange(&grid.heads[bucketOf(box.low >> vec3(layer / 2 + 1), layer)], i + 1);
  entries[i] = vec4(box.low, (layer << LINK_BITS) | next);
  return layer;
}

fn markUsed(layer: u32) {
  let level = 1u << (layer / 2);
  if (atomicLoad(&grid.levels[layer % 2]) & level) == 0 {
    atomicOr(&grid.levels[layer % 2], level);
  }
}

/** For bodies that the host has written. `fly` refiles the rest. */
@compute @workgroup_size(LANES)
fn fileAll(@builtin(global_invocation_id) id: vec3u) {
  if id.x < space.bodies {
    markUsed(file(id.x, bodyAt(id.x)));
  }
}

fn emptyGrid(thread: u32, threads: u32) {
  for (var bucket = thread; bucket < space.buckets; bucket += threads) {
    filed.heads[bucket] = 0;
  }
}

/** The links to the first bodies of the four cells at `z`. Some may be the same cell. */
fn headsAt(near: vec2u, far: vec2u, z: u32, layer: u32) -> vec4u {
  return vec4(
    filed.heads[bucketOf(vec3(near, z), layer)],
    filed.heads[bucketOf(vec3(far.x, near.y, z), layer)],
    filed.heads[bucketOf(vec3(near.x, far.y, z), layer)],
    filed.heads[bucketOf(vec3(far, z), layer)],
  );
}

/**
 * Threads run in step, and each waits for the slowest. So the cells' lists are walked as one, and
 * the few bodies that come near are tried afterwards. Returns whether the pairs have overflowed.
 */
fn searchLayer(i: u32, box: Box, layer: u32, ownLayer: bool) -> bool {
  let level = layer / 2;
  let behind = vec3(1, 1, u32(!ownLayer)) << vec3(level);
  let start = box.low - behind;
  let span = behind + box.size;
  let near = start >> vec3(level + 1);
  let far = (start + span) >> vec3(level + 1);
  var lower = headsAt(near.xy, far.xy, near.z, layer);
  var upper = headsAt(near.xy, far.xy, far.z, layer);

  var next = 0u;
  var nearby = vec4u();
  loop {
    while nearby.w == 0 {
      if next == 0 {
        // Equal links are one list, which is walked once however many of the cells share it.
        let most = max(lower, upper);
        next = max(max(most.x, most.y), max(most.z, most.w));
        if next == 0 {
          break;
        }
        lower = select(lower, vec4u(), lower == vec4(next));
        upper = select(upper, vec4u(), upper == vec4(next));
      }
      let entry = entries[next - 1];
      let offset = entry.xyz - start;
      let later = !ownLayer | (offset.z > 0) | (next - 1 > i);
      if all(offset <= span) & (entry.w >> LINK_BITS == layer) & later {
        nearby = vec4(next, nearby.xyz);
      }
      next = entry.w & ((1 << LINK_BITS) - 1);
    }
    let walked = nearby.w == 0;
    for (; nearby.x != 0; nearby = vec4(nearby.yzw, 0)) {
      if tryPair(i, nearby.x - 1) {
        return true;
      }
    }
    if walked {
      return false;
    }
  }
}

/** A pair is found by the body on the lower layer; within one, by the box that starts lower in z. */
@compute @workgroup_size(LANES)
fn search(@builtin(global_invocation_id) id: vec3u) {
  if id.x >= space.bodies || overflowed() {
    return;
  }
  let body = bodyAt(id.x);
  let box = sweptBox(body);
  let own = layerOf(box, body);
  for (var fixed = 0u; fixed < 2; fixed++) {
    let notBelow = ~0u << ((own + 1 - fixed) / 2);
    var levels = select(0, filed.levels[fixed] & notBelow, canTouch(own % 2 == 1, fixed == 1));
    // Coarsest first, so that threads in step are on the same level.
    while levels != 0 {
      let level = firstLeadingBit(levels);
      let layer = 2 * level + fixed;
      if searchLayer(id.x, box, layer, layer == own) {
        return;
      }
      levels ^= 1u << level;
    }
  }
}
