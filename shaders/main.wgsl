// One workgroup judges one piece, with the `judge` of whichever kernel's file is joined to this.

struct Finding {
  bad: bool,
  peaks: vec3i,
  checksum: i32,
}

const LANES = 64;

/** The complement of the first bad index. It starts at zero, whose complement is CLEAN. */
var<workgroup> notFirstBad: atomic<u32>;
var<workgroup> peaks: array<atomic<i32>, 3>;
var<workgroup> checksum: atomic<i32>;

/** What an intermediate `value` of sample `i` adds to the checksum. */
fn mixed(value: i32, i: i32) -> i32 {
  let spread = u32(value + i) * 0x2c1b3c6du;
  return i32(spread ^ (spread >> 15));
}

@compute @workgroup_size(LANES)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
  openPiece(i32(group.x));
  var notFirst = 0u;
  var highest = vec3i();
  var sum = 0;
  for (var i = piece.begin + i32(lane); i < piece.end; i += LANES) {
    let finding = judge(i);
    notFirst = max(notFirst, select(0u, ~u32(i), finding.bad));
    highest = max(highest, finding.peaks);
    sum += finding.checksum;
  }
  atomicMax(&notFirstBad, notFirst);
  atomicMax(&peaks[0], highest.x);
  atomicMax(&peaks[1], highest.y);
  atomicMax(&peaks[2], highest.z);
  atomicAdd(&checksum, sum);

  workgroupBarrier();
  if lane == 0 {
    reports[i32(group.x) * SLOTS + SLOT] = Report(
      i32(~atomicLoad(&notFirstBad)),
      array(atomicLoad(&peaks[0]), atomicLoad(&peaks[1]), atomicLoad(&peaks[2])),
      atomicLoad(&checksum),
      piece.stamp,
    );
  }
}
