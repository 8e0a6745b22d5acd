// What stays on the GPU from tick to tick. backends/world/gpu/resident.ts is the other side.
// A tick is three passes: one that finds the pairs, then `resolve`, then `fly`.

const MAX_WELLS = 16;

struct Space {
  gravity: vec3i,
  drag: i32,
  walls: vec3i,
  restitution: i32,
  bodies: u32,
  mutual: u32,
  wells: u32,
  /** How many pairs the list holds. */
  room: u32,
  pulls: array<vec4i, MAX_WELLS / 4>,
  /** A power of two. */
  buckets: u32,
}

/** Once a tick has more pairs than there is room for, no pass does anything until the host steps in. */
struct Progress {
  /** How many pairs this tick has so far. */
  found: atomic<u32>,
  /** How many the last tick had. */
  pairs: u32,
  /** How many ticks have been resolved, and how many the host has queued. */
  ticks: u32,
  queued: u32,
  /** As the tick starts: `fly` moves them while other bodies are still being pulled. */
  wells: array<Body, MAX_WELLS>,
}

/** The same buffer, for a pass that lists no pair: a GPU does not cache atomic loads. */
struct Listed {
  found: u32,
  pairs: u32,
  ticks: u32,
  queued: u32,
  wells: array<Body, MAX_WELLS>,
}

/** The wrapping sum of the pushes that a body's contacts give it in this tick. */
struct Tally {
  position: array<atomic<i32>, 4>,
  velocity: array<atomic<i32>, 4>,
}

override LANES: u32;

@group(0) @binding(0) var<uniform> space: Space;
@group(0) @binding(1) var<storage, read_write> progress: Progress;
@group(0) @binding(1) var<storage, read_write> listed: Listed;
/** Two vectors each, which a GPU loads faster than the same words as a Body. */
@group(0) @binding(2) var<storage, read_write> bodies: array<array<vec4i, 2>>;
@group(0) @binding(3) var<storage, read_write> pairs: array<vec2u>;
@group(0) @binding(4) var<storage, read_write> tallies: array<Tally>;
@group(0) @binding(5) var<storage, read_write> pushes: array<array<vec4i, 2>>;
/** How many contacts each body has. Most have none, and then their tally is not read. */
@group(0) @binding(6) var<storage, read_write> crowds: array<atomic<i32>>;

fn bodyAt(i: u32) -> Body {
  let words = bodies[i];
  return Body(words[0].xyz, words[0].w, words[1].xyz, words[1].w);
}

fn overflowed() -> bool {
  return progress.pairs > space.room;
}

fn canTouch(ownFixed: bool, otherFixed: bool) -> bool {
  return select(space.mutual != 0 || otherFixed, !otherFixed, ownFixed);
}

fn joinCrowd(i: u32, body: Body) {
  if body.mass != IMMOVABLE {
    atomicAdd(&crowds[i], 1);
  }
}

/** Lists the two if they touch. Returns whether the list has overflowed. */
fn tryPair(i: u32, j: u32) -> bool {
  let own = bodyAt(i);
  let other = bodyAt(j);
  if !canTouch(own.mass == IMMOVABLE, other.mass == IMMOVABLE) || !touches(own, other) {
    return false;
  }
  joinCrowd(i, own);
  joinCrowd(j, other);
  let slot = atomicAdd(&progress.found, 1);
  if slot >= space.room {
    return true;
  }
  pairs[slot] = vec2(min(i, j), max(i, j));
  return false;
}

/** The box round a sphere at both ends of its stride. Coordinates wrap, as they do in `touch`. */
struct Box {
  low: vec3u,
  size: vec3u,
}

fn sweptBox(body: Body) -> Box {
  let way = strideOf(body.velocity);
  let low = body.position + min(way, vec3i()) - body.radius;
  return Box(vec3u(low), vec3u(magnitude(way) + 2 * body.radius));
}

fn overlap(own: Box, other: Box) -> bool {
  return all(own.low + own.size - other.low <= own.size + other.size);
}
