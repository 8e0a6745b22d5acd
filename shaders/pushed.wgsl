// What a mover declares for the tick to sample `i`. `scene` is where the kernel's settings end.

fn declaredShove(scene: i32, i: i32) -> vec3i {
  return sceneAt(scene, 0, i);
}

fn declaredKick(scene: i32, i: i32) -> vec3i {
  return sceneAt(scene, 3, i);
}
