// `verdictOn` of games/race/packed.ts. Each tick needs the one before, so a lane takes a whole segment.

const CLEAN = -1;
const MALFORMED = 0;
const STRAYED = -2;

// In a record.
const FIRST_TICK = 1;
const BODY_BYTES = 2;
const SCORE = 3;
const POSE = 5;
const BODY = 11;

// In its setting.
const TICKS = 11;
const CHECKPOINT_TICKS = 12;
const LEAD = 13;
const COURSE = 14;
const TARGETS = 15;
const VICINITY = 16;
const BOX_LOW = 21;
const BOX_HIGH = 24;
const FIRST_PASSAGE = 27;

const TARGET_RADIUS = 8 << 16;
const COARSE_BITS = 10u;
const DIGEST_BITS = 16u;

/** Where the next checkpoint's values are in the body, and what those before it add up to. */
struct Checkpoints {
  bits: vec4u,
  widths: vec4u,
  coarse: vec3i,
  step: vec3i,
}

fn wordsAt(at: i32) -> vec3i {
  return vec3(chunk[at], chunk[at + 1], chunk[at + 2]);
}

fn sameShip(a: Ship, b: Ship) -> bool {
  let moved = any(a.position != b.position) | any(a.velocity != b.velocity);
  return !moved & all(a.q == b.q) & all(a.spin == b.spin);
}

/** The squares have 38 bits, so they are summed in parts, in units of 2¹⁰, and rounded up. */
fn reaches(position: vec3i, goal: vec3i) -> bool {
  let way = goal - position;
  if exceeds(way, vec3(TARGET_RADIUS)) {
    return false;
  }
  let sizes = vec3u(magnitude(way));
  let high = sizes >> vec3(10);
  let low = sizes & vec3(1023);
  let squared = (dot(high, high) << 10) + 2 * dot(high, low) + ((dot(low, low) + 1023) >> 10);
  return squared <= u32((TARGET_RADIUS >> 5) * (TARGET_RADIUS >> 5));
}

fn digestOfThree(digest: i32, v: vec3i) -> i32 {
  return mixed(mixed(mixed(digest, v.x), v.y), v.z);
}

fn readControls(last: i32) -> i32 {
  var controls = 0;
  for (var thruster = MAIN; thruster <= RIGHT; thruster++) {
    let shift = thruster * THROTTLE_BITS;
    controls |= (((last >> shift) + readSmall()) & select(63, 255, thruster == RIGHT)) << shift;
  }
  return controls;
}

/** A replay needs none of it. */
fn skipLeadIn(ships: i32) {
  for (var axis = 0; ships > 0 && axis < 3; axis++) {
    skipList(u32(ships));
  }
  for (var i = 0; setting(VICINITY) >= 0 && i < ships; i++) {
    for (var halves = 2 * readBits(1); halves > 0; halves--) {
      skipList(3);
    }
  }
}

/** They come after the controls, which this reads to their end. */
fn findCheckpoints(start: Ship) -> Checkpoints {
  for (var i = 0; i < 5 * setting(TICKS); i++) {
    readSmall();
  }
  let every = setting(CHECKPOINT_TICKS);
  let count = u32((setting(TICKS) - 1) / every);
  let coasting = (start.velocity >> vec3(FINE_BITS)) * every;
  let shift = vec3(COARSE_BITS);
  var found = Checkpoints(vec4u(), vec4(DIGEST_BITS), start.position >> shift, coasting >> shift);
  for (var i = 0; count > 0 && i < 4; i++) {
    if i < 3 {
      found.widths[i] = readWidth();
    }
    found.bits[i] = bit;
    bit += count * found.widths[i];
  }
  return found;
}

fn atCheckpoint(ship: Ship, next: ptr<function, Checkpoints>) -> bool {
  let resume = bit;
  var read = vec4u();
  for (var i = 0; i < 4; i++) {
    bit = (*next).bits[i];
    read[i] = readBits((*next).widths[i]);
  }
  bit = resume;
  (*next).bits += (*next).widths;
  (*next).step += vec3(unzigzag(read.x), unzigzag(read.y), unzigzag(read.z));
  (*next).coarse += (*next).step;

  let moving = digestOfThree(digestOfThree(0, ship.position), ship.velocity);
  let digest = digestOfThree(digestOfThree(moving, ship.q.wxy), vec3(ship.q.z, ship.spin));
  let near = all((ship.position >> vec3(COARSE_BITS)) == (*next).coarse);
  return near & (u32(digest) >> (32 - DIGEST_BITS) == read.w);
}

fn verdictOn(record: i32) -> vec2i {
  piece.settings = record + chunk[record];
  body = record + BODY;
  var ship = Ship(readList(3).xyz, readList(3).xyz, readList(4).yzwx, readList(2).xy);
  var controls = readControls(0);
  // With the tick at which it last changed.
  var score = readList(2).xy;
  let q = ship.q + readList(4).yzwx;
  let end = Ship(wordsAt(record + POSE), wordsAt(record + POSE + 3), q, ship.spin + readList(2).xy);
  skipLeadIn(setting(LEAD) - 1);
  let firstControls = bit;
  var checkpoints = findCheckpoints(ship);
  let left = 8 * u32(chunk[record + BODY_BYTES]) - bit;
  let firstTick = chunk[record + FIRST_TICK];
  let possible = (0 <= score.x) & (score.x <= score.y) & (score.y < firstTick);
  if malformed || left >= 8 || readBits(left) != 0 || !possible {
    return vec2(MALFORMED, 0);
  }

  bit = firstControls;
  let ticks = setting(TICKS);
  let targets = setting(TARGETS);
  let legalStart = !illegal(ship.position, ship.velocity, ship.q);
  var checksum = 0;
  for (var i = 1; i <= ticks; i++) {
    let tick = firstTick + i - 1;
    if targets > 0 && reaches(ship.position, setting3(setting(COURSE) + 3 * (score.x % targets))) {
      score = vec2(score.x + 1, tick);
    }
    if setting(VICINITY) >= 0 {
      if any((ship.position < setting3(BOX_LOW)) | (ship.position > setting3(BOX_HIGH))) {
        return vec2(STRAYED, 0);
      }
      let push = pushOn(ship.position, ship.velocity, tick, VICINITY, FIRST_PASSAGE).push;
      ship.position += push.position;
      ship.velocity += push.velocity;
    }
    controls = readControls(controls);
    let evidence = stepShip(&ship, controls);
    checksum += mixed(evidence ^ folded(ship.position), i);

    var good = legalStart & legalControls(controls);
    if i == ticks {
      good &= sameShip(ship, end) & all(score == wordsAt(record + SCORE).xy);
    } else if i % setting(CHECKPOINT_TICKS) == 0 {
      good &= atCheckpoint(ship, &checkpoints);
    }
    if !good {
      return vec2(i, checksum);
    }
  }
  return vec2(CLEAN, checksum);
}

fn runRecord(record: i32, report: i32) {
  let verdict = verdictOn(record);
  results[report] = verdict.x;
  results[report + 1] = verdict.y;
}
