// A chunk and its reports, as backends/layout.ts packs and reads them.

struct Header {
  origin: i32,
  planeLength: i32,
  begin: i32,
  end: i32,
  settings: i32,
  stamp: i32,
}

struct Report {
  firstBad: i32,
  peaks: array<i32, 3>,
  checksum: i32,
  stamp: i32,
}

const HEADER_WORDS = 6;
/** This kernel's place among a piece's settings and reports, and how many places there are. */
override SLOT: i32;
override SLOTS: i32;

@group(0) @binding(0) var<storage, read> chunk: array<i32>;
@group(0) @binding(1) var<storage, read_write> reports: array<Report>;

var<private> piece: Header;

fn openPiece(index: i32) {
  let at = index * HEADER_WORDS;
  let starts = chunk[at + 4];
  let settings = starts + chunk[starts + SLOT];
  piece = Header(chunk[at], chunk[at + 1], chunk[at + 2], chunk[at + 3], settings, chunk[at + 5]);
}

fn field(plane: i32, i: i32) -> i32 {
  return chunk[piece.origin + plane * piece.planeLength + i];
}

/** One of the kernel's words. */
fn setting(index: i32) -> i32 {
  return chunk[piece.settings + index];
}

fn setting3(index: i32) -> vec3i {
  return vec3(setting(index), setting(index + 1), setting(index + 2));
}
