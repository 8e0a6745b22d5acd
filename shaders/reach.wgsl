// games/race/kernels/reach.ts.

const POSITION_SHIFT = 8;
const POSITION_LIMIT = 9;
const VELOCITY_SHIFT = 10;
const VELOCITY_LIMIT = 11;
const TURN_LIMIT = 12;
const REACH_SCENE = 13;

fn judgeReach(i: i32) -> Finding {
  let position = positionAt(i);
  let velocity = velocityAt(i);
  let q = orientationAt(i);
  let start = positionAt(i - 1) + declaredShove(REACH_SCENE, i);
  let coasted = coast(velocityAt(i - 1) + declaredKick(REACH_SCENE, i));
  let arrival = select(velocity, velocity * -2, atWall(position));
  let strays = vec3(
    lengthSquared(position - travel(start, coasted), setting(POSITION_SHIFT)),
    lengthSquared(arrival - coasted, setting(VELOCITY_SHIFT)),
    quarterNorm(q - orientationAt(i - 1)),
  );
  let limits = vec3(setting(POSITION_LIMIT), setting(VELOCITY_LIMIT), setting(TURN_LIMIT));
  let bad = any(strays > limits) | illegal(position, velocity, q);
  return Finding(bad, strays, mixed(strays.x ^ strays.y ^ strays.z, i));
}
