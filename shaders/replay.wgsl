// kernels/replay.ts.

/** The largest magnitude among three differences. That of −2³¹ counts as 2³¹ − 1. */
fn widestGap(differences: vec3i) -> i32 {
  let gaps = abs(max(differences, vec3(-0x7fffffff)));
  return max(max(gaps.x, gaps.y), gaps.z);
}

fn judge(i: i32) -> Finding {
  let claimed = shipAt(i);
  let controls = controlsAt(i);
  var due = shipAt(i - 1);
  let evidence = stepShip(&due, controls);

  let turn = due.q - claimed.q;
  let gaps = vec3(
    widestGap(due.position - claimed.position),
    widestGap(due.velocity - claimed.velocity),
    max(widestGap(turn.xyz), widestGap(vec3(turn.w, due.spin - claimed.spin))),
  );
  let legal = legalControls(controls) & !illegal(claimed.position, claimed.velocity, claimed.q);
  return Finding(!legal | any(gaps != vec3i()), gaps, mixed(evidence, i));
}
