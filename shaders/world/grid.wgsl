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

/** The same buffer, for a pass that only reads it: a GPU does not cache atomic loads. */
struct FiledGrid {
  levels: array<u32, 2>,
  heads: array<u32>,
}

const LINK_BITS = 24u;

@group(0) @binding(6) var<storage, read_write> grid: Grid;
@group(0) @binding(6) var<storage, read_write> filed: FiledGrid;
/** A body's low corner; then its layer, above the link to the next body of its bucket. */
@group(0) @binding(7) var<storage, read_write> entries: array<vec4u>;

fn layerOf(level: u32, fixed: u32) -> u32 {
  return 2 * level + fixed;
}

/** Cells that are neighbours along x have neighbouring buckets, which are fetched together. */
fn bucketOf(cell: vec3u, layer: u32) -> u32 {
  let row = cell.y * 0xd1b54a33u + cell.z * 0xabc98389u + layer * 0x8cb92ba7u;
  let mixed = (row ^ (row >> 15)) * 0x2c1b3c6du;
  return (cell.x + (mixed ^ (mixed >> 15))) & (space.buckets - 1);
}

fn file(i: u32, body: Body) {
  let box = sweptBox(body);
  let level = 32 - countLeadingZeros(box.size.x | box.size.y | box.size.z);
  let fixed = u32(body.mass == IMMOVABLE);
  let layer = layerOf(level, fixed);
  let next = atomicExchange(&grid.heads[bucketOf(box.low >> vec3(level + 1), layer)], i + 1);
  entries[i] = vec4(box.low, (layer << LINK_BITS) | next);
  if (atomicLoad(&grid.levels[fixed]) & (1u << level)) == 0 {
    atomicOr(&grid.levels[fixed], 1u << level);
  }
}

fn emptyGrid(thread: u32, threads: u32) {
  for (var bucket = thread; bucket < space.buckets; bucket += threads) {
    atomicStore(&grid.heads[bucket], 0);
  }
}

/** For bodies that the host has written. `fly` files the rest. */
@compute @workgroup_size(LANES)
fn fileAll(@builtin(global_invocation_id) id: vec3u) {
  if id.x < space.bodies {
    file(id.x, bodyAt(id.x));
  }
}

/** Tries body `i` against those from `first` on in one cell. Returns whether the list has overflowed. */
fn searchCell(i: u32, box: Box, layer: u32, cell: vec3u, first: u32) -> bool {
  let level = layer / 2;
  var link = filed.heads[bucketOf(cell, layer)];
  while link != 0 {
    let j = link - 1;
    let entry = entries[j];
    link = entry.w & ((1 << LINK_BITS) - 1);
    // Other cells share the bucket, and may be searched in their turn.
    let here = (entry.w >> LINK_BITS == layer) & all(entry.xyz >> vec3(level + 1) == cell);
    if here & (j >= first) & overlap(box, Box(entry.xyz, vec3(1u << level))) {
      if tryPair(i, j) {
        return true;
      }
    }
  }
  return false;
}

/** A pair is found by the body on the lower layer, or within a layer by the lower body. */
@compute @workgroup_size(LANES)
fn search(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
  let i = id.x;
  if i >= space.bodies || overflowed() {
    return;
  }
  let box = sweptBox(bodyAt(i));
  let own = entries[i].w >> LINK_BITS;
  for (var fixed = 0u; fixed < 2; fixed++) {
    let notBelow = ~0u << ((own + 1 - fixed) / 2);
    var levels = select(0, filed.levels[fixed] & notBelow, canTouch(own % 2 == 1, fixed == 1));
    for (; levels != 0; levels &= levels - 1) {
      let level = firstTrailingBit(levels);
      let layer = layerOf(level, fixed);
      let near = (box.low - (1u << level)) >> vec3(level + 1);
      let far = (box.low + box.size) >> vec3(level + 1);
      for (var corner = id.y; corner < 8; corner += groups.y) {
        let beyond = (vec3(corner) & vec3(1, 2, 4)) != vec3u();
        if any(beyond & (near == far)) {
          continue;
        }
        if searchCell(i, box, layer, select(near, far, beyond), select(0, i + 1, layer == own)) {
          return;
        }
      }
    }
  }
}
