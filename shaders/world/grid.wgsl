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

fn file(i: u32, body: Body) {
  let box = sweptBox(body);
  let low = box.low & ~SIZE_MASK;
  let size = box.size + SIZE_MASK;
  let level = 32 - countLeadingZeros(size.x | size.y | size.z);
  let fixed = u32(body.mass == IMMOVABLE);
  let layer = layerOf(level, fixed);
  let next = atomicExchange(&grid.heads[bucketOf(low >> vec3(level + 1), layer)], i + 1);
  entries[i] = vec4(low | (size >> vec3(level - SIZE_BITS)), (layer << LINK_BITS) | next);
  if (atomicLoad(&grid.levels[fixed]) & (1u << level)) == 0 {
    atomicOr(&grid.levels[fixed], 1u << level);
  }
}

/** A little larger than the box that was filed, and at most 2^`level` wide. */
fn boxOf(entry: vec4u, level: u32) -> Box {
  return Box(entry.xyz & ~SIZE_MASK, ((entry.xyz & SIZE_MASK) + 1) << vec3(level - SIZE_BITS));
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

/** Returns whether the list has overflowed. */
fn searchCell(layer: u32, cell: vec3u) -> bool {
  let level = layer / 2;
  var next = filed.heads[bucketOf(cell, layer)];
  while next != 0 {
    let link = next;
    let entry = entries[link - 1];
    next = entry.w & ((1 << LINK_BITS) - 1);
    let box = boxOf(entry, level);
    if overlap(seeker.box, box) {
      // Other cells share the bucket, and may be searched in their turn.
      let here = (entry.w >> LINK_BITS == layer) & all(box.low >> vec3(level + 1) == cell);
      let above = i32(box.low.z - seeker.box.low.z);
      let later = (layer != seeker.layer) | (above > 0) | ((above == 0) & (link - 1 > seeker.body));
      if (here & later) && defer(link) {
        return true;
      }
    }
  }
  return false;
}

/** A pair is found by the body on the lower layer; within one, by the box that starts lower in z. */
@compute @workgroup_size(LANES)
fn search(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
  if id.x >= space.bodies || overflowed() {
    return;
  }
  let entry = entries[id.x];
  let own = entry.w >> LINK_BITS;
  let box = boxOf(entry, own / 2);
  seeker = Seeker(id.x, box, own, 0);
  for (var fixed = 0u; fixed < 2; fixed++) {
    let notBelow = ~0u << ((own + 1 - fixed) / 2);
    var levels = select(0, filed.levels[fixed] & notBelow, canTouch(own % 2 == 1, fixed == 1));
    for (; levels != 0; levels &= levels - 1) {
      let level = firstTrailingBit(levels);
      let layer = layerOf(level, fixed);
      let behind = vec3(1, 1, u32(layer != own)) << vec3(level);
      let near = (box.low - behind) >> vec3(level + 1);
      let far = (box.low + box.size) >> vec3(level + 1);
      for (var corner = id.y; corner < 8; corner += groups.y) {
        let beyond = (vec3(corner) & vec3(1, 2, 4)) != vec3u();
        if !any(beyond & (near == far)) && searchCell(layer, select(near, far, beyond)) {
          return;
        }
      }
    }
  }
  defer(0);
}
