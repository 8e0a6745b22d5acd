// A chunk of records and its reports, as backends/record-chunk.ts writes and reads them. A lane takes
// one record, with the `runRecord` of whichever file is joined to this.

override LANES: i32;

@compute @workgroup_size(LANES)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let index = i32(id.x);
  if index < chunk[1] {
    runRecord(chunk[2] + chunk[4 + index], index * chunk[3]);
  }
  if index == chunk[1] - 1 {
    results[chunk[1] * chunk[3]] = chunk[0];
  }
}

@group(0) @binding(1) var<storage, read_write> results: array<i32>;
