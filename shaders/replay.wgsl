// kernels/replay.ts.

/**
 * The largest magnitude among three differences. That of −2³¹ counts as 2³¹ − 1. Unsigned, because
 * with signed `abs` and `max` NVIDIA's driver 580 gives a smaller value than it should.
 */
fn widestGap(differences: vec3i) -> i32 {
  let bits = vec3u(differences);
  let gaps = min(bits, vec3u() - bits);
  return i32(min(max(max(gaps.x, gaps.y), gaps.z), 0x7fffffffu));
}

fn judgeReplay(i: i32) -> Finding {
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
