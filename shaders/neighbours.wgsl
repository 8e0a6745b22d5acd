// `pushOn` of games/race/physics/push.ts, among the passages that are in the kernel's words.

const PASSAGE_WORDS = 13;
const CITED = 0;

// The words that describe the mover, from the first.
const PASSAGES = 0;
const HULL_RADIUS = 1;
const HULL_MASS = 2;
const RESTITUTION = 3;
const CITED_KICK_CAP = 4;

struct Neighbour {
  body: Body,
  crowd: i32,
  side: i32,
  pull: i32,
}

struct Pushed {
  push: Push,
  touched: i32,
  /** A sum over where each neighbour was. */
  whereabouts: i32,
}

/** `at` is where a passage is among the settings. */
fn present(at: i32, i: i32) -> bool {
  return setting(at) <= i && i <= setting(at + 1);
}

fn neighbourAt(at: i32, i: i32) -> Neighbour {
  let velocity = setting3(at + 5);
  let position = setting3(at + 2) + strideOf(velocity) * (i - setting(at));
  let body = Body(position, setting(at + 8), velocity, setting(at + 9));
  return Neighbour(body, setting(at + 10), setting(at + 11), setting(at + 12));
}

fn folded(v: vec3i) -> i32 {
  return v.x ^ v.y ^ v.z;
}

/** `kick`, no longer than `most`. */
fn cutTo(kick: vec3i, most: i32) -> vec3i {
  if widest(kick) == 0 {
    return kick;
  }
  let along = bearing(kick);
  let cut = shrink(vec3(along.size), -along.shift).x >= most;
  return select(kick, scaleQ15(vec3(most), along.normal), cut);
}

/** `mover` and `first`, where the passages start, are indices among the settings. */
fn pushOn(position: vec3i, velocity: vec3i, i: i32, mover: i32, first: i32) -> Pushed {
  let own = Body(position, setting(mover + HULL_RADIUS), velocity, setting(mover + HULL_MASS));
  let end = first + setting(mover + PASSAGES) * PASSAGE_WORDS;
  var push = Push();
  var touched = 0;
  var cited = 0;
  var whereabouts = 0;
  for (var at = first; at < end; at += PASSAGE_WORDS) {
    if present(at, i) {
      let other = neighbourAt(at, i);
      if other.pull != 0 {
        push.velocity += attraction(own, other.body, other.pull);
      }
      let met = touches(own, other.body);
      touched += i32(met);
      cited += i32(met & (other.crowd == CITED));
      whereabouts += folded(own.position - other.body.position);
    }
  }
  // A contact's share depends on how many there are, so they are resolved in a second pass.
  var citedKick = vec3i();
  for (var at = first; touched > 0 && at < end; at += PASSAGE_WORDS) {
    let other = neighbourAt(at, i);
    if present(at, i) && touches(own, other.body) {
      let contact = touch(own, other.body, other.side);
      // Not `max`: see gap.wgsl.
      let crowd = select(other.crowd, touched - cited, touched - cited > other.crowd);
      let among = select(crowd, cited, other.crowd == CITED);
      let given = rebound(own, other.body, contact, among, setting(mover + RESTITUTION));
      if other.crowd == CITED {
        citedKick += given.velocity;
      } else {
        push = added(push, given);
      }
    }
  }
  push.velocity += cutTo(citedKick, setting(mover + CITED_KICK_CAP));
  return Pushed(capSpeed(push, own), touched, whereabouts);
}
