// games/race/kernels/contact.ts.

const HULL_RADIUS = 0;
const HULL_MASS = 1;
const RESTITUTION = 2;
const PASSAGES = 3;
const CONTACT_SCENE = 4;
const PUSH_PLANES = 6;
const PASSAGE_WORDS = 13;

struct Neighbour {
  body: Body,
  crowd: i32,
  side: i32,
  pull: i32,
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

fn judgeContact(i: i32) -> Finding {
  if setting(CONTACT_SCENE) == 0 {
    return Finding();
  }
  let own = Body(positionAt(i - 1), setting(HULL_RADIUS), velocityAt(i - 1), setting(HULL_MASS));
  let first = CONTACT_SCENE + 1 + PUSH_PLANES * setting(CONTACT_SCENE);
  let end = first + setting(PASSAGES) * PASSAGE_WORDS;

  var push = Push();
  var touched = 0;
  var evidence = 0;
  for (var at = first; at < end; at += PASSAGE_WORDS) {
    if present(at, i) {
      let other = neighbourAt(at, i);
      if other.pull != 0 {
        push.velocity += attraction(own, other.body, other.pull);
      }
      touched += i32(touches(own, other.body));
      evidence += folded(own.position - other.body.position);
    }
  }
  // A contact's share depends on how many there are, so they are resolved in a second pass.
  for (var at = first; touched > 0 && at < end; at += PASSAGE_WORDS) {
    let other = neighbourAt(at, i);
    if present(at, i) && touches(own, other.body) {
      let contact = touch(own, other.body, other.side);
      let crowd = max(touched, other.crowd);
      push = added(push, rebound(own, other.body, contact, crowd, setting(RESTITUTION)));
    }
  }
  push = capSpeed(push, own);

  let gaps = vec2(
    widestGap(push.position - declaredShove(CONTACT_SCENE, i)),
    widestGap(push.velocity - declaredKick(CONTACT_SCENE, i)),
  );
  evidence += folded(push.position ^ push.velocity);
  return Finding(any(gaps != vec2i()), vec3(gaps, touched), mixed(evidence, i));
}
