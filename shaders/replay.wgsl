// games/race/kernels/replay.ts on the GPU. docs/performance.md measures it against `simd`.

const REPLAY_SCENE = 11;

fn judgeReplay(i: i32) -> Finding {
  let claimed = shipAt(i);
  let controls = controlsAt(i);
  var due = shipAt(i - 1);
  due.position += declaredShove(REPLAY_SCENE, i);
  due.velocity += declaredKick(REPLAY_SCENE, i);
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
