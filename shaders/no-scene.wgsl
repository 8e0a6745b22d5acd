// In place of scene.wgsl and contact.wgsl, for a chunk in which no batch has a scene. Merely asking
// for one on every sample makes the other kernels a tenth slower.

fn sceneAt(scene: i32, first: i32, i: i32) -> vec3i {
  return vec3i();
}

fn judgeContact(i: i32) -> Finding {
  return Finding();
}
