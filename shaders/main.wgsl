// One workgroup judges one piece with each kernel in turn, while the piece is in its cache. The
// kernels are those of `judgeAs`, from whichever of built-in.wgsl and plug-in.wgsl is joined to this.

struct Finding {
  bad: bool,
  peaks: vec3i,
  checksum: i32,
}

override LANES: i32;
/** The codes of the kernels that this pipeline has. */
override FIRST_CODE: i32;
override LAST_CODE: i32;

/** The complement of the first bad index. It starts at zero, whose complement is CLEAN. */
var<workgroup> groupNotFirstBad: atomic<u32>;
var<workgroup> groupPeaks: array<atomic<i32>, 3>;
var<workgroup> groupChecksum: atomic<i32>;

fn judgeLane(code: i32, lane: i32) {
  var notFirst = 0u;
  var highest = vec3i();
  var sum = 0;
  for (var i = piece.begin + lane; i < piece.end; i += LANES) {
    let finding = judgeAs(code, i);
    notFirst = max(notFirst, select(0u, ~u32(i), finding.bad));
    highest = max(highest, finding.peaks);
    sum += finding.checksum;
  }
  atomicMax(&groupNotFirstBad, notFirst);
  atomicMax(&groupPeaks[0], highest.x);
  atomicMax(&groupPeaks[1], highest.y);
  atomicMax(&groupPeaks[2], highest.z);
  atomicAdd(&groupChecksum, sum);
}

/** Leaves the workgroup's finding blank for the next kernel. */
fn takeReport() -> Report {
  return Report(
    i32(~atomicExchange(&groupNotFirstBad, 0)),
    array(
      atomicExchange(&groupPeaks[0], 0),
      atomicExchange(&groupPeaks[1], 0),
      atomicExchange(&groupPeaks[2], 0),
    ),
    atomicExchange(&groupChecksum, 0),
    chunk[STAMP],
  );
}

@compute @workgroup_size(LANES)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
  for (var slot = 0; slot < chunk[SLOTS]; slot++) {
    let code = chunk[CODES + slot];
    if code < FIRST_CODE || code > LAST_CODE {
      continue;
    }
    openPiece(i32(group.x), slot);
    judgeLane(code, i32(lane));
    workgroupBarrier();
    if lane == 0 {
      reports[i32(group.x) * chunk[SLOTS] + slot] = takeReport();
    }
    workgroupBarrier();
  }
}
