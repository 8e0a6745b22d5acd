// A chunk and its reports, as backends/layout.ts packs and reads them. The table is at the start.

struct Piece {
  positions: i32,
  positionSpacing: i32,
  states: i32,
  stateSpacing: i32,
  begin: i32,
  end: i32,
  settings: i32,
}

struct Report {
  firstBad: i32,
  peaks: array<i32, 3>,
  checksum: i32,
  stamp: i32,
}

const STAMP = 0;
const SLOTS = 1;
const CODES = 4;
const HEADER_WORDS = 5;
const POSITION_PLANES = 3;

@group(0) @binding(0) var<storage, read> chunk: array<i32>;
@group(0) @binding(1) var<storage, read_write> reports: array<Report>;

var<private> piece: Piece;

fn openPiece(index: i32, slot: i32) {
  let at = CODES + chunk[SLOTS] + index * HEADER_WORDS;
  let settings = chunk[chunk[at + 4] + slot];
  piece = Piece(chunk[at], chunk[2], chunk[at + 1], chunk[3], chunk[at + 2], chunk[at + 3], settings);
}

fn field(plane: i32, i: i32) -> i32 {
  if plane < POSITION_PLANES {
    return chunk[piece.positions + plane * piece.positionSpacing + i];
  }
  return chunk[piece.states + (plane - POSITION_PLANES) * piece.stateSpacing + i];
}

/** One of the kernel's words. */
fn setting(index: i32) -> i32 {
  return chunk[piece.settings + index];
}

fn setting3(index: i32) -> vec3i {
  return vec3(setting(index), setting(index + 1), setting(index + 2));
}

/** What an intermediate `value` of sample `i` adds to the checksum. */
fn mixed(value: i32, i: i32) -> i32 {
  let spread = u32(value + i) * 0x2c1b3c6du;
  return i32(spread ^ (spread >> 15));
}
