// games/race/bits.ts. A read may run past its body, which then counts as malformed.

const WIDTH_BITS = 6u;
const SMALL_BITS = 9u;

/** The word at which the body starts, and how far it has been read. */
var<private> body: i32;
var<private> bit: u32;
var<private> malformed: bool;

fn peek() -> u32 {
  let at = body + i32(bit >> 5);
  return (u32(chunk[at]) >> (bit & 31)) | ((u32(chunk[at + 1]) << 1) << (~bit & 31));
}

fn readBits(width: u32) -> u32 {
  let value = peek() & select((1u << (width & 31)) - 1, 0xffffffffu, width == 32);
  bit += width;
  return value;
}

fn unzigzag(code: u32) -> i32 {
  return i32((code >> 1) ^ (0u - (code & 1)));
}

/** Of a list's values. */
fn readWidth() -> u32 {
  let width = readBits(WIDTH_BITS);
  malformed |= width > 32;
  return min(width, 32u);
}

/** A list of up to four values. */
fn readList(count: i32) -> vec4i {
  let width = readWidth();
  var values = vec4i();
  for (var i = 0; i < count; i++) {
    values[i] = unzigzag(readBits(width));
  }
  return values;
}

fn skipList(count: u32) {
  let width = readWidth();
  bit += count * width;
}

fn readSmall() -> i32 {
  let next = peek();
  let found = firstTrailingBit(next | (2u << SMALL_BITS));
  malformed |= found > SMALL_BITS;
  let zeros = min(found, SMALL_BITS);
  bit += 2 * zeros + 1;
  return unzigzag((((next >> (zeros + 1)) & ((1u << zeros) - 1)) | (1u << zeros)) - 1);
}
