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
const SIZE_BITS = 8u;
const SIZE_MASK = vec3((1u << SIZE_BITS) - 1);

@group(0) @binding(6) var<storage, read_write> grid: Grid;
@group(0) @binding(6) var<storage, read_write> filed: FiledGrid;
/**
 * All that a search needs of a body, in one load. For each axis, its box's low corner, with its size
 * as a share of its level's widest in the last bits. Then its layer, above the link to the next body.
 */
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

fn file(i: u32, body: Body) -> u32 {
  let box = sweptBox(body);
  let low = box.low & ~SIZE_MASK;
  let size = box.size + SIZE_MASK;
  let level = 32 - countLeadingZeros(size.x | size.y | size.z);
  let layer = layerOf(level, u32(body.mass == IMMOVABLE));
  let next = atomicExchange(&grid.heads[bucketOf(low >> vec3(level + 1), layer)], i + 1);
  entries[i] = vec4(low | (size >> vec3(level - SIZE_BITS)), (layer << LINK_BITS) | next);
  return layer;
}

fn markUsed(layer: u32) {
  let level = 1u << (layer / 2);
  if (atomicLoad(&grid.levels[layer % 2]) & level) == 0 {
    atomicOr(&grid.levels[layer % 2], level);
  }
}

/** Into an emptied grid. Few bodies change layer, so few queue for the same word. */
fn refile(i: u32, body: Body) {
  let before = entries[i].w >> LINK_BITS;
  let layer = file(i, body);
  if layer != before {
    markUsed(layer);
  }
}

/** A little larger than the box that was filed, and at most 2^`level` wide. */
fn boxOf(entry: vec4u, level: u32) -> Box {
  return Box(entry.xyz & ~SIZE_MASK, ((entry.xyz & SIZE_MASK) + 1) << vec3(level - SIZE_BITS));
}

fn emptyGrid(thread: u32, threads: u32) {
  for (var bucket = thread; bucket < space.buckets; bucket += threads) {
    filed.heads[bucket] = 0;
  }
}

/** For bodies that the host has written. `fly` files the rest. */
@compute @workgroup_size(LANES)
fn fileAll(@builtin(global_invocation_id) id: vec3u) {
  if id.x < space.bodies {
    markUsed(file(id.x, bodyAt(id.x)));
  }
}

/** What one thread is looking for. */
struct Seeker {
  body: u32,
  box: Box,
  layer: u32,
  /** The link to a body whose box it has met. It is tried late, when other threads have one too. */
  pending: u32,
}

var<private> seeker: Seeker;

/** Tries the pending body, and puts `link` in its place. Returns whether the list has overflowed. */
fn defer(link: u32) -> bool {
  let waiting = seeker.pending;
  seeker.pending = link;
  return waiting != 0 && tryPair(seeker.body, waiting - 1);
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
 * The cells' lists are walked as one. With a loop for each, threads that run in step would wait for
 * their longest list eight times over. Returns whether the list of pairs has overflowed.
 */
fn searchLayer(layer: u32) -> bool {
  let level = layer / 2;
  let behind = vec3(1, 1, u32(layer != seeker.layer)) << vec3(level);
  let near = (seeker.box.low - behind) >> vec3(level + 1);
  let far = (seeker.box.low + seeker.box.size) >> vec3(level + 1);
  var lower = headsAt(near.xy, far.xy, near.z, layer);
  var upper = headsAt(near.xy, far.xy, far.z, layer);

  var next = 0u;
  loop {
    if next == 0 {
      // Equal links are the same list, which is walked once however many of the cells share it.
      let most = max(lower, upper);
      next = max(max(most.x, most.y), max(most.z, most.w));
      if next == 0 {
        return false;
      }
      lower = select(lower, vec4u(), lower == vec4(next));
      upper = select(upper, vec4u(), upper == vec4(next));
    }
    let link = next;
    let entry = entries[link - 1];
    next = entry.w & ((1 << LINK_BITS) - 1);
    let box = boxOf(entry, level);
    let above = i32(box.low.z - seeker.box.low.z);
    let later = (layer != seeker.layer) | (above > 0) | ((above == 0) & (link - 1 > seeker.body));
    if (overlap(seeker.box, box) & (entry.w >> LINK_BITS == layer) & later) && defer(link) {
      return true;
    }
  }
}

/** A pair is found by the body on the lower layer; within one, by the box that starts lower in z. */
@compute @workgroup_size(LANES)
fn search(@builtin(global_invocation_id) id: vec3u) {
  if id.x >= space.bodies || overflowed() {
    return;
  }
  let entry = entries[id.x];
  let own = entry.w >> LINK_BITS;
  seeker = Seeker(id.x, boxOf(entry, own / 2), own, 0);
  for (var fixed = 0u; fixed < 2; fixed++) {
    let notBelow = ~0u << ((own + 1 - fixed) / 2);
    var levels = select(0, filed.levels[fixed] & notBelow, canTouch(own % 2 == 1, fixed == 1));
    // Coarsest first, so that threads in step are on the same level.
    while levels != 0 {
      let level = firstLeadingBit(levels);
      levels ^= 1u << level;
      if searchLayer(layerOf(level, fixed)) {
        return;
      }
    }
  }
  defer(0);
}
