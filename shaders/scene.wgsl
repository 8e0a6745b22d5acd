// games/race/kernels/pushed.ts. The setting at `scene` is the length of the planes that follow it, or zero.

/** Sample `i` of three planes, from `first` on. Zero where there is no scene. */
fn sceneAt(scene: i32, first: i32, i: i32) -> vec3i {
  let samples = setting(scene);
  if samples == 0 {
    return vec3i();
  }
  let at = scene + 1 + first * samples + i;
  return vec3(setting(at), setting(at + samples), setting(at + 2 * samples));
}
