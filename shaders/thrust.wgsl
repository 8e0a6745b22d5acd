// games/race/kernels/thrust.ts on the GPU. docs/performance.md measures it against `simd`.

const STRIDES = 3;
const FIRST_STRIDE = 3;
const STRIDE_WORDS = 7;
const THRUST_SCENE = FIRST_STRIDE + STRIDES * STRIDE_WORDS;

struct Stride {
  ticks: i32,
  fall: vec3i,
  drag: i32,
  shift: i32,
  limitSquared: i32,
}

fn strideAt(s: i32) -> Stride {
  let at = FIRST_STRIDE + s * STRIDE_WORDS;
  return Stride(setting(at), setting3(at + 1), setting(at + 4), setting(at + 5), setting(at + 6));
}

fn bounced(i: i32, ticks: i32) -> vec3<bool> {
  var touched = vec3(false);
  for (var k = i - 2 * ticks; k <= i; k++) {
    touched |= atWall(positionAt(k));
  }
  return touched;
}

fn measure(i: i32, last: vec3i, stride: Stride, pushed: vec3i) -> i32 {
  let first = positionAt(i - 2 * stride.ticks);
  let dragged = mulQ15(last - first, vec3(stride.drag));
  let residual = last - 2 * positionAt(i - stride.ticks) + first - stride.fall - pushed + dragged;
  let squared = lengthSquared(residual, stride.shift);
  if squared <= stride.limitSquared {
    return squared;
  }
  return lengthSquared(select(residual, vec3i(), bounced(i, stride.ticks)), stride.shift);
}

fn judgeThrust(i: i32) -> Finding {
  let position = positionAt(i);
  var finding = Finding(outsideWalls(position), vec3i(), 0);
  for (var s = 0; s < STRIDES; s++) {
    let stride = strideAt(s);
    if i >= 2 * stride.ticks {
      let squared = measure(i, position, stride, sceneAt(THRUST_SCENE, 3 * s, i));
      finding.bad |= squared > stride.limitSquared;
      finding.peaks[s] = squared;
      finding.checksum += mixed(squared, i);
    }
  }
  return finding;
}
