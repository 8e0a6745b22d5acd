// The replay of a stepped segment from its wire bytes, in plain C, for replay.c and replay.cu. It gives
// the verdicts of games/race/packed.ts, for segments in empty space with no lead-in. They run as
//
//   program FILE SEGMENTS WORDS
//
// FILE holds where each record starts, and then the words.
#include <stdint.h>

typedef struct {
  int32_t *starts, *words;
  int segments, length;
} Load;

#include "harness.h"

enum { FIRST_TICK = 1, BODY_BYTES, SCORE, SCORE_TICK, POSE, BODY = 11 };
enum { WALLS, GRAVITY = 3, DRAG = 6, TOP_SPEED, ENGINE, BOW, TOP_SPIN, TICKS, EVERY, LEAD, COURSE, TARGETS, PASSAGES };
enum { MOST_TICKS = 64, MOST_CHECKPOINTS = 8, TARGET_RADIUS = 8 << 16, CLEAN = -1, MALFORMED = 0 };
// The most that a malformed body can be read past its end.
enum { SPARE_WORDS = 512 };

// Sums and products wrap, so they are unsigned. Shifts to the right keep the sign.
typedef uint32_t Word;

ANYWHERE static inline Word shr(Word x, int bits) { return (int32_t)x >> bits; }
ANYWHERE static inline Word roundShift(Word x, int bits) { return shr(x + (1u << (bits - 1)), bits); }
ANYWHERE static inline Word mulQ15(Word a, Word b) { return shr(a, 15) * b + shr((a & 0x7fff) * b, 15); }
ANYWHERE static inline Word clamp(int32_t x, int32_t bound) { return x > bound ? bound : x < -bound ? -bound : x; }
ANYWHERE static inline int exceeds(int32_t x, int32_t bound) { return x > bound || x < -bound; }
ANYWHERE static inline Word unzigzag(Word code) { return (code >> 1) ^ -(code & 1); }

ANYWHERE static inline Word scramble(Word x) {
  x *= 0x2c1b3c6d;
  return x ^ (x >> 15);
}

typedef struct {
  const Word *words;
  Word at;
  int malformed;
} Bits;

ANYWHERE static inline Word peek(const Bits *bits) {
  const Word *word = bits->words + (bits->at >> 5);
  return (Word)((word[0] | (uint64_t)word[1] << 32) >> (bits->at & 31));
}

ANYWHERE static inline Word readBits(Bits *bits, int width) {
  const Word value = peek(bits) & (Word)((1ull << width) - 1);
  bits->at += width;
  return value;
}

ANYWHERE static inline void readList(Bits *bits, Word *values, int count) {
  const int width = count > 0 ? readBits(bits, 6) : 0;
  bits->malformed |= width > 32;
  for (int i = 0; i < count; i++) values[i] = unzigzag(readBits(bits, width));
}

ANYWHERE static inline Word readControls(Bits *bits, Word last) {
  Word controls = 0;
  for (int shift = 0; shift <= 24; shift += 6) {
    const Word next = peek(bits);
#ifdef __CUDA_ARCH__
    const int zeros = __ffs(next | 1 << 10) - 1;
#else
    const int zeros = __builtin_ctz(next | 1 << 10);
#endif
    bits->malformed |= zeros > 9;
    bits->at += 2 * zeros + 1;
    const Word change = unzigzag((((next >> (zeros + 1)) & ((1u << zeros) - 1)) | 1u << zeros) - 1);
    controls |= (((last >> shift) + change) & (shift == 24 ? 255 : 63)) << shift;
  }
  return controls;
}

// Position, velocity, orientation and spin.
typedef struct {
  Word fields[12];
} Ship;

ANYWHERE static inline int legal(const Ship *ship, const int32_t *setting) {
  int32_t norm = 0, beyond = 0;
  for (int axis = 0; axis < 3; axis++)
    beyond |= exceeds(ship->fields[axis], setting[WALLS + axis]) | exceeds(ship->fields[3 + axis], setting[TOP_SPEED]);
  for (int i = 6; i < 10; i++) norm += clamp(shr(ship->fields[i], 1), 20000) * clamp(shr(ship->fields[i], 1), 20000);
  return !beyond && !exceeds(norm - (1 << 28), 1 << 21);
}

ANYWHERE static inline int reaches(const Ship *ship, const int32_t *target) {
  uint64_t squared = 0;
  for (int axis = 0; axis < 3; axis++) {
    const int64_t way = (int32_t)(target[axis] - ship->fields[axis]);
    squared += way * way;
  }
  return squared <= (uint64_t)TARGET_RADIUS * TARGET_RADIUS;
}

// Returns what the tick adds to the checksum, before it is mixed.
ANYWHERE static inline Word step(Ship *ship, Word controls, const int32_t *setting) {
  Word *p = ship->fields, *v = p + 3, *q = p + 6, *spin = p + 10;
  const Word nose[3] = {shr(q[0] * q[0] + q[1] * q[1] - q[2] * q[2] - q[3] * q[3], 15),
                        shr(q[1] * q[2] + q[0] * q[3], 14), shr(q[1] * q[3] - q[0] * q[2], 14)};
  const Word thrust = shr(setting[ENGINE] * (controls & 63), 5);
  for (int axis = 0; axis < 3; axis++) {
    const int32_t wall = setting[WALLS + axis];
    if (setting[DRAG] != 0) v[axis] -= shr(mulQ15(v[axis], setting[DRAG]), 3);
    v[axis] += setting[GRAVITY + axis] + mulQ15(thrust, nose[axis]);
    p[axis] += roundShift(v[axis], 8);
    if (exceeds(p[axis], wall - 1)) p[axis] = clamp(p[axis], wall), v[axis] = -shr(v[axis], 1);
  }
  spin[0] = clamp(spin[0] + shr(setting[BOW] * ((controls >> 12 & 63) - (controls >> 6 & 63)), 5), setting[TOP_SPIN]);
  spin[1] = clamp(spin[1] + shr(setting[BOW] * ((controls >> 18 & 63) - (controls >> 24 & 63)), 5), setting[TOP_SPIN]);
  const Word pitch = roundShift(spin[0], 8), yaw = roundShift(spin[1], 8);
  const Word turned[4] = {q[0] - roundShift(q[2] * pitch + q[3] * yaw, 16), q[1] + roundShift(q[2] * yaw - q[3] * pitch, 16),
                          q[2] + roundShift(q[0] * pitch - q[1] * yaw, 16), q[3] + roundShift(q[0] * yaw + q[1] * pitch, 16)};
  Word norm = 0;
  for (int i = 0; i < 4; i++) norm += turned[i] * turned[i];
  const Word excess = shr(norm - (1 << 30), 15);
  for (int i = 0; i < 4; i++) q[i] = turned[i] - roundShift(turned[i] * excess, 16);
  return nose[0] ^ nose[1] << 8 ^ nose[2] << 16 ^ norm ^ p[0] ^ p[1] ^ p[2];
}

// A throttle is past 32 when its top bit is set and adding 31 to its other bits carries into it.
ANYWHERE static inline int legalControls(Word controls) {
  const Word ones = 0x1041041;
  return (controls & ((((controls & 31 * ones) + 31 * ones) & 32 * ones) | 3u << 30)) == 0;
}

// Writes the first bad tick and the checksum.
ANYWHERE static inline void replay(const int32_t *record, int *verdict) {
  const int32_t *setting = record + record[0];
  const int ticks = setting[TICKS], every = setting[EVERY], count = (ticks - 1) / every, targets = setting[TARGETS];
  Bits bits = {(const Word *)record + BODY, 0, 0};
  Ship ship, end;
  Word score[2], controls[MOST_TICKS + 1], coarse[3][MOST_CHECKPOINTS], digests[MOST_CHECKPOINTS];
  readList(&bits, ship.fields, 3);
  readList(&bits, ship.fields + 3, 3);
  readList(&bits, ship.fields + 6, 4);
  readList(&bits, ship.fields + 10, 2);
  controls[0] = readControls(&bits, 0);
  readList(&bits, score, 2);
  readList(&bits, end.fields + 6, 4);
  readList(&bits, end.fields + 10, 2);
  for (int i = 0; i < 6; i++) end.fields[i] = record[POSE + i], end.fields[6 + i] += ship.fields[6 + i];
  for (int i = 1; i <= ticks; i++) controls[i] = readControls(&bits, controls[i - 1]);
  for (int axis = 0; axis < 3; axis++) {
    readList(&bits, coarse[axis], count);
    Word place = shr(ship.fields[axis], 10), stride = shr(shr(ship.fields[3 + axis], 8) * every, 10);
    for (int i = 0; i < count; i++) coarse[axis][i] = place += stride += coarse[axis][i];
  }
  for (int i = 0; i < count; i++) digests[i] = readBits(&bits, 16);
  const Word left = 8 * record[BODY_BYTES] - bits.at;
  verdict[0] = MALFORMED, verdict[1] = 0;
  if (bits.malformed || left >= 8 || readBits(&bits, left) || score[0] > score[1] || score[1] >= (Word)record[FIRST_TICK]) return;

  const int32_t *course = setting + setting[COURSE], *target = course + (targets > 0 ? 3 * (score[0] % targets) : 0);
  int good = 1, i = 0, checkpoint = 0, legalStart = legal(&ship, setting);
  Word checksum = 0;
  while (good && i < ticks) {
    if (targets > 0 && reaches(&ship, target)) score[1] = record[FIRST_TICK] + i, target = course + 3 * (++score[0] % targets);
    i++;
    checksum += scramble(step(&ship, controls[i], setting) + i);
    good = legalStart && legalControls(controls[i]);
    if (i == ticks) {
      good &= score[0] == (Word)record[SCORE] && score[1] == (Word)record[SCORE_TICK];
      for (int field = 0; field < 12; field++) good &= ship.fields[field] == end.fields[field];
    } else if (i == (checkpoint + 1) * every) {
      Word digest = 0;
      for (int field = 0; field < 12; field++) digest = scramble(digest + ship.fields[field]);
      for (int axis = 0; axis < 3; axis++) good &= shr(ship.fields[axis], 10) == coarse[axis][checkpoint];
      good &= digest >> 16 == digests[checkpoint++];
    }
  }
  verdict[0] = good ? CLEAN : i, verdict[1] = checksum;
}

// The starts, and then the words, as they are in the file.
static size_t bytesOf(Load load) { return sizeof(int32_t) * ((size_t)load.segments + load.length); }

static Load readLoad(int argc, char **argv) {
  require(argc == 4, "three arguments are needed");
  Load load = {NULL, NULL, atoi(argv[2]), atoi(argv[3])};
  FILE *file = fopen(argv[1], "rb");
  load.starts = (int32_t *)calloc(1, bytesOf(load) + sizeof(int32_t) * SPARE_WORDS);
  require(file && load.starts && fread(load.starts, bytesOf(load), 1, file) == 1, "the segments cannot be loaded");
  fclose(file);
  load.words = load.starts + load.segments;
  for (int i = 0; i < load.segments; i++) {
    const int32_t *record = load.words + load.starts[i], *setting = record + record[0];
    const int fits = setting[TICKS] <= MOST_TICKS && (setting[TICKS] - 1) / setting[EVERY] <= MOST_CHECKPOINTS;
    require(fits && setting[LEAD] == 1 && setting[PASSAGES] < 0, "a segment is not of the kind that this replays");
  }
  return load;
}
