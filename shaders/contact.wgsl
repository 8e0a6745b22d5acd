// games/race/kernels/contact.ts.

const CONTACT_SCENE = 5;
const PUSH_PLANES = 6;

fn judgeContact(i: i32) -> Finding {
  if setting(CONTACT_SCENE) == 0 {
    return Finding();
  }
  let passages = CONTACT_SCENE + 1 + PUSH_PLANES * setting(CONTACT_SCENE);
  let due = pushOn(positionAt(i - 1), velocityAt(i - 1), i, 0, passages);
  let gaps = vec2(
    widestGap(due.push.position - declaredShove(CONTACT_SCENE, i)),
    widestGap(due.push.velocity - declaredKick(CONTACT_SCENE, i)),
  );
  let evidence = due.whereabouts + folded(due.push.position ^ due.push.velocity);
  return Finding(any(gaps != vec2i()), vec3(gaps, due.touched), mixed(evidence, i));
}
