// What a game's own shader is given, and the loop that plays a segment with it: `Playthrough.advance`
// of games/module/playthrough.ts. games/module/shader.ts writes the records and reads the results.

/** The bytes that `save` gives, four to a word, the first in the lowest bits. */
alias State = array<i32, STATE_WORDS>;

struct Context {
  tick: i32,
  player: i32,
  inputLength: i32,
  /** How many players `touches` has found on this tick. */
  others: i32,
}

struct Other {
  player: i32,
  tick: i32,
  /** In 1/65,536 m. */
  position: vec3i,
  poseLength: i32,
  hostPose: i32,
}

/** A byte of this tick's input. Zero past its end. */
fn input(i: i32) -> i32 {
  return select(0, hostByte(hostInput + 2 + i), u32(i) < u32(hostByte(hostInput + 1)));
}

/** Zero past its end. */
fn poseByte(other: Other, i: i32) -> i32 {
  return select(0, hostByte(other.hostPose + i), u32(i) < u32(other.poseLength));
}

/** One of `context.others`, in the order in which the game's own `step` has them. */
fn otherAt(i: i32) -> Other {
  var touched = hostTouched;
  for (var skipped = 0; skipped < i && touched != 0; skipped++) {
    touched &= touched - 1;
  }
  return hostCited(i32(firstTrailingBit(touched)));
}

/** Leaves this segment to the game's own `step`. */
fn decline() {
  hostDeclined = true;
}

@group(0) @binding(0) var<storage, read> chunk: array<i32>;

/** The word at which the cited players start, and the byte at which this tick's run of inputs does. */
var<private> hostOthers: i32;
var<private> hostInput: i32;
/** A bit for each cited player. */
var<private> hostTouched: u32;
var<private> hostDeclined: bool;

const HOST_OTHER_WORDS = 18;

fn hostByte(at: i32) -> i32 {
  return (chunk[at >> 2] >> (8 * u32(at & 3))) & 255;
}

fn hostCited(i: i32) -> Other {
  let at = hostOthers + i * HOST_OTHER_WORDS;
  let position = vec3(chunk[at + 2], chunk[at + 3], chunk[at + 4]);
  return Other(chunk[at], chunk[at + 1], position, chunk[at + 5], 4 * (at + 6));
}

fn runRecord(record: i32, report: i32) {
  let ticks = chunk[record + 3];
  let gap = chunk[record + 4];
  let cited = chunk[record + 5];
  var state: State;
  for (var i = 0; i < STATE_WORDS; i++) {
    state[i] = chunk[record + 6 + i];
  }
  hostOthers = record + 6 + STATE_WORDS;
  hostInput = 4 * (hostOthers + cited * HOST_OTHER_WORDS);
  var scored = vec2(score(state), chunk[record + 2]);
  var kept = report + 2;
  var held = 0;
  for (var played = 1; played <= ticks && !hostDeclined; played++) {
    if held == hostByte(hostInput) {
      hostInput += 2 + hostByte(hostInput + 1);
      held = 0;
    }
    held++;
    var context = Context(chunk[record + 1] + played, chunk[record], hostByte(hostInput + 1), 0);
    hostTouched = 0;
    for (var i = 0; i < cited; i++) {
      hostTouched |= u32(touches(state, hostCited(i), context)) << u32(i);
    }
    context.others = i32(countOneBits(hostTouched));
    state = step(state, context);
    let now = score(state);
    if now != scored.x {
      scored = vec2(now, context.tick);
    }
    if played % gap == 0 || played == ticks >> 1 || played == ticks {
      for (var i = 0; i < STATE_WORDS; i++) {
        results[kept + i] = state[i];
      }
      kept += STATE_WORDS;
    }
  }
  results[report] = i32(hostDeclined);
  results[report + 1] = scored.y;
}
