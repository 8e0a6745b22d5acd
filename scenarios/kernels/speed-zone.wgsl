// speed-zone.js, for the GPU.

const CENTRE = 0;
const ZONE_SHIFT = 3;
const ZONE_LIMIT = 4;
const STEP_SHIFT = 5;
const STEP_LIMIT = 6;

fn judge(i: i32) -> Finding {
  let position = positionAt(i);
  let distance = lengthSquared(position - setting3(CENTRE), setting(ZONE_SHIFT));
  let step = lengthSquared(position - positionAt(i - 1), setting(STEP_SHIFT));
  let inZone = distance <= setting(ZONE_LIMIT);
  let bad = inZone && step > setting(STEP_LIMIT);
  return Finding(bad, vec3(select(0, step, inZone), 0, 0), mixed(distance ^ step, i));
}
