// games/race/physics/contact.ts, well.ts and push.ts, for the `contact` kernel and for the world.

const IMMOVABLE = 0;
const SPEED_CAP = vec3i(13 << 24);
const CONTACT_SPEED = vec3i(16 << 24);
const OUT_OF_REACH = vec3i((1 << 29) + (1 << 22));
const LENGTH_BITS = 13;
const BISECTIONS = 12;
const MOST_SEPARATION = 4 << 16;
const MAX_CROWD = 1 << 16;
const UNIT = 1 << 15;

struct Body {
  position: vec3i,
  radius: i32,
  velocity: vec3i,
  mass: i32,
}

struct Push {
  position: vec3i,
  velocity: vec3i,
}

/** How one sphere moves as another sees it, in lengths of 2^`shift`. */
struct Approach {
  apart: vec3i,
  closing: vec3i,
  reach: i32,
  shift: i32,
}

struct Touch {
  when: i32,
  depth: i32,
  normal: vec3i,
}

struct Bearing {
  normal: vec3i,
  size: i32,
  shift: i32,
}

/** Not `abs`: see gap.wgsl. */
fn magnitude(v: vec3i) -> vec3i {
  return vec3i(min(vec3u(v), vec3u() - vec3u(v)));
}

fn widest(v: vec3i) -> i32 {
  let sizes = magnitude(v);
  return sizes.x | sizes.y | sizes.z;
}

fn bitsOver(x: i32, bits: i32) -> i32 {
  return 32 - i32(countLeadingZeros(u32(x))) - bits;
}

fn shrink(v: vec3i, bits: i32) -> vec3i {
  if bits < 0 {
    return v << vec3(u32(-bits));
  }
  let shrunk = magnitude(v) >> vec3(u32(bits));
  return select(shrunk, -shrunk, v < vec3i());
}

fn scaleQ15(a: vec3i, b: vec3i) -> vec3i {
  let product = mulQ15(magnitude(a), magnitude(b));
  return select(-product, product, (a < vec3i()) == (b < vec3i()));
}

fn mulOneQ15(a: i32, b: i32) -> i32 {
  return mulQ15(vec3(a), vec3(b)).x;
}

/** The float is only a first guess: from any guess at all, the loops end on the exact root. */
fn root(square: i32) -> i32 {
  let x = u32(square);
  var guess = min(u32(sqrt(f32(x))), 46340u);
  while guess * guess > x {
    guess--;
  }
  while x - guess * guess > 2 * guess {
    guess++;
  }
  return i32(guess);
}

fn strideOf(velocity: vec3i) -> vec3i {
  return clamp(velocity, -CONTACT_SPEED, CONTACT_SPEED) >> vec3(FINE_BITS);
}

fn passes(apart: vec3i, closing: vec3i, reach: i32) -> bool {
  let end = apart + closing;
  let clear = (min(apart, end) > vec3(reach)) | (max(apart, end) < vec3(-reach));
  return any(clear) | exceeds(apart, OUT_OF_REACH);
}

fn scaled(apart: vec3i, closing: vec3i, reach: i32) -> Approach {
  let shift = max(0, bitsOver(reach | widest(apart) | widest(closing), LENGTH_BITS));
  return Approach(shrink(apart, shift), shrink(closing, shift), reach >> u32(shift), shift);
}

fn apartAt(approach: Approach, when: i32) -> vec3i {
  return approach.apart + shrink(approach.closing * when, 15);
}

fn inside(approach: Approach, when: i32) -> bool {
  let apart = apartAt(approach, when);
  return dot(apart, apart) < approach.reach * approach.reach;
}

/** The moment of the tick at which they are nearest: Q15. */
fn nearest(approach: Approach) -> i32 {
  let part = -dot(approach.apart, approach.closing);
  let whole = dot(approach.closing, approach.closing);
  if part <= 0 {
    return 0;
  }
  if part >= whole {
    return UNIT;
  }
  let shift = u32(max(0, bitsOver(whole, 16)));
  return ((part >> shift) << 15) / (whole >> shift);
}

/** Whether `touch` in games/race/physics/contact.ts finds anything. It is the same from either side. */
fn meets(apart: vec3i, closing: vec3i, reach: i32) -> bool {
  if passes(apart, closing, reach) {
    return false;
  }
  let approach = scaled(apart, closing, reach);
  return inside(approach, 0) || inside(approach, nearest(approach));
}

fn touches(own: Body, other: Body) -> bool {
  let closing = strideOf(own.velocity) - strideOf(other.velocity);
  return meets(own.position - other.position, closing, own.radius + other.radius);
}

/** The two bodies must touch. */
fn touch(own: Body, other: Body, side: i32) -> Touch {
  let closing = strideOf(own.velocity) - strideOf(other.velocity);
  let approach = scaled(own.position - other.position, closing, own.radius + other.radius);
  if inside(approach, 0) {
    let squared = dot(approach.apart, approach.apart);
    let depth = (approach.reach - root(squared)) << u32(approach.shift);
    return Touch(0, depth, bearing(select(approach.apart, vec3(side, 0, 0), squared == 0)).normal);
  }
  var before = 0;
  var after = nearest(approach);
  for (var halving = 0; halving < BISECTIONS; halving++) {
    let middle = (before + after) >> 1;
    if inside(approach, middle) {
      after = middle;
    } else {
      before = middle;
    }
  }
  return Touch(before, 0, bearing(apartAt(approach, before)).normal);
}

fn bearing(v: vec3i) -> Bearing {
  let shift = bitsOver(widest(v), 14);
  let fitted = shrink(v, shift);
  let size = root(dot(fitted, fitted));
  return Bearing((fitted << vec3(15)) / size, size, shift);
}

/** What one contact adds to the push on `own`. */
fn rebound(own: Body, other: Body, contact: Touch, crowd: i32, restitution: i32) -> Push {
  let fixed = other.mass == IMMOVABLE;
  let share = select(other.mass, 1, fixed);
  let total = select(own.mass + other.mass, 1, fixed);
  let among = min(crowd, MAX_CROWD);
  let relative = clamp(other.velocity, -CONTACT_SPEED, CONTACT_SPEED)
    - clamp(own.velocity, -CONTACT_SPEED, CONTACT_SPEED);
  let closing = max(0, dot(scaleQ15(relative, contact.normal), vec3(1)));
  let impulse = (closing + mulOneQ15(closing, restitution)) / (total * among);
  let parting = mulOneQ15(min(contact.depth >> 1, MOST_SEPARATION), (share << 15) / total) / among;

  let kick = scaleQ15(vec3(impulse), contact.normal) * share;
  let early = shrink(scaleQ15(kick, vec3(contact.when)), i32(FINE_BITS));
  return Push(scaleQ15(vec3(parting), contact.normal) - early, kick);
}

/** What a tick of a well's gravity adds to the velocity of `own`. */
fn attraction(own: Body, well: Body, pull: i32) -> vec3i {
  let wrapped = well.position - own.position;
  let way = select(wrapped, wrapped + 1, vec3u(wrapped) == vec3(0x80000000u));
  if widest(way) == 0 {
    return vec3i();
  }
  let toward = bearing(way);
  let radiusShift = bitsOver(well.radius, 14);
  let ratio = (shrink(vec3(well.radius), radiusShift).x << 14) / toward.size;
  let further = toward.shift - radiusShift;
  var strength = pull;
  if further >= -1 {
    let squared = mulOneQ15(mulOneQ15(pull << 4, ratio), ratio);
    strength = min(pull, squared >> u32(min(31, 2 * further + 2)));
  }
  return scaleQ15(vec3(strength), toward.normal);
}

fn added(a: Push, b: Push) -> Push {
  return Push(a.position + b.position, a.velocity + b.velocity);
}

fn capSpeed(push: Push, own: Body) -> Push {
  let velocity = clamp(own.velocity + push.velocity, -SPEED_CAP, SPEED_CAP);
  return Push(push.position, velocity - own.velocity);
}
