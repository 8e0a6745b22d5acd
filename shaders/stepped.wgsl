// games/race/kernels/inputs.ts. Each tick needs the one before, so a lane takes a whole segment.

override LANES: i32;

// The table, and a record's words, as backends/replays.ts writes them.
const RECORD_COUNT = 1;
const RECORDS = 2;
const FIRST_TICK = 11;
const TICKS = 12;
const CHECKPOINT_TICKS = 13;
const TARGETS = 14;
const START = 15;
const END = 29;
const END_CONTROLS = 43;
const CHECKPOINTS = 44;
const VICINITY = 45;
const BOX_LOW = 50;
const BOX_HIGH = 53;
const CONTROLS = 56;
// From START or END.
const SCORE = 12;
const SCORE_TICK = 13;

const TARGET_RADIUS = 8 << 16;
const COARSE_BITS = 10u;
const DIGEST_BITS = 16u;

fn stateAt(at: i32) -> Ship {
  let spin = vec2(setting(at + 10), setting(at + 11));
  return Ship(setting3(at), setting3(at + 3), vec4(setting3(at + 7), setting(at + 6)), spin);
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

fn atCheckpoint(ship: Ship, at: i32) -> bool {
  let moving = digestOfThree(digestOfThree(0, ship.position), ship.velocity);
  let digest = digestOfThree(digestOfThree(moving, ship.q.wxy), vec3(ship.q.z, ship.spin));
  let near = all((ship.position >> vec3(COARSE_BITS)) == setting3(at));
  return near & (i32(u32(digest) >> (32 - DIGEST_BITS)) == setting(at + 3));
}

fn judgeRecord() -> Report {
  let ticks = setting(TICKS);
  let every = setting(CHECKPOINT_TICKS);
  let checkpoints = CONTROLS + ticks;
  let course = checkpoints + 4 * setting(CHECKPOINTS);
  let targets = setting(TARGETS);
  var ship = stateAt(START);
  let legalStart = !illegal(ship.position, ship.velocity, ship.q);
  var reached = 0;
  var scoreTick = setting(START + SCORE_TICK);
  var report = Report(-1, array(0, 0, 0), 0, chunk[STAMP]);
  for (var i = 1; i <= ticks && report.firstBad < 0; i++) {
    let tick = setting(FIRST_TICK) + i - 1;
    if targets > 0 && reaches(ship.position, setting3(course + 3 * (reached % targets))) {
      reached++;
      scoreTick = tick;
    }
    if setting(VICINITY) >= 0 {
      if any((ship.position < setting3(BOX_LOW)) | (ship.position > setting3(BOX_HIGH))) {
        report.peaks[0] = 1;
        break;
      }
      let push = pushOn(ship.position, ship.velocity, tick, VICINITY, course + 3 * targets).push;
      ship.position += push.position;
      ship.velocity += push.velocity;
    }
    let controls = setting(CONTROLS + i - 1);
    let evidence = stepShip(&ship, controls);
    report.checksum += mixed(evidence ^ folded(ship.position), i);

    var good = legalStart & legalControls(controls);
    if i == ticks {
      let score = setting(START + SCORE) + reached;
      good &= sameShip(ship, stateAt(END)) & (controls == setting(END_CONTROLS));
      good &= (score == setting(END + SCORE)) & (scoreTick == setting(END + SCORE_TICK));
    } else if i % every == 0 {
      good &= atCheckpoint(ship, checkpoints + 4 * (i / every - 1));
    }
    if !good {
      report.firstBad = i;
    }
  }
  return report;
}

@compute @workgroup_size(LANES)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let record = i32(id.x);
  if record < chunk[RECORD_COUNT] {
    piece.settings = chunk[RECORDS + record];
    reports[record] = judgeRecord();
  }
}
