// A built-in kernel's code is its place in games/race/kernels/registry.ts.

fn judgeAs(code: i32, i: i32) -> Finding {
  switch code {
    case 0: { return judgeThrust(i); }
    case 1: { return judgeReach(i); }
    case 2: { return judgeReplay(i); }
    default: { return judgeContact(i); }
  }
}
