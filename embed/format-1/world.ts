// What followed from a match id under format 1: where each ship started, and what it flew past.
import type { Batch } from '../../games/race/kernels/kernel.js';
import { PUSH_FIELDS, TOP_SPEED, type Push } from '../../games/race/physics/body.js';
import { stride } from '../../games/race/physics/contact.js';
import { anywhere, courseRoom, inRoom, near } from '../../games/race/physics/course.js';
import { clamp } from '../../games/race/physics/fixed.js';
import { wallsOf } from '../../games/race/physics/limits.js';
import type { Passage } from '../../games/race/physics/scene.js';
import { FIELDS, shipAt, type Ship } from '../../games/race/physics/ship.js';
import { Sky } from '../../games/race/physics/sky.js';
import { perAxis, ZERO, type Vector } from '../../games/race/physics/vector.js';
import { systemCrypto } from '../../net/crypto.js';
import { draws, purposeTag, words, type Bytes } from '../../protocol/crypto.js';
import { firstTickOf, type Match } from './charter.js';
import type { Header } from './generated/messages.js';

export function readWords(bytes: Bytes): Int32Array {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  return Int32Array.from({ length: bytes.length / 4 }, (_, i) => view.getInt32(4 * i, true));
}

/** The position and velocity with which a header says that its segment ends. */
export function readPose({ pose }: Header): Push | undefined {
  if (pose.length !== 4 * PUSH_FIELDS.length) return undefined;
  const [px, py, pz, vx, vy, vz] = readWords(pose);
  return { px, py, pz, vx, vy, vz };
}

export function poseAt({ planes }: Batch, i: number): Push {
  const [px, py, pz, vx, vy, vz] = PUSH_FIELDS.map((field) => planes[field][i]);
  return { px, py, pz, vx, vy, vz };
}

function randomFor({ id }: Match, ...purpose: number[]): () => number {
  return draws(systemCrypto, purposeTag('course'), id, words(...purpose));
}

function roomOf({ members }: Match): Vector {
  const walls = members.map(({ limits }) => wallsOf(limits!));
  return courseRoom(perAxis((axis) => Math.min(...walls.map((wall) => wall[axis]))));
}

export function skyOf(match: Match): Sky {
  const { wells, fields } = match.rules.surroundings!;
  return new Sky(wells, fields, match.rules.tickRate, roomOf(match), randomFor(match, 2));
}

export function spawnOf(match: Match, mover: number): Ship {
  const { track } = match.members[mover];
  if (track?.start) {
    const start = readWords(track.start);
    return Object.fromEntries(FIELDS.map((field, i) => [field, start[i]])) as unknown as Ship;
  }
  if (track) return { ...shipAt(ZERO), vx: track.vx, vy: track.vy, vz: track.vz };

  const { targets, scattered, surroundings } = match.rules;
  const [room, sky] = [roomOf(match), surroundings && skyOf(match)];
  const random = randomFor(match, 0, scattered ? mover : 0);
  const start = sky?.courseInBelt(targets, random)?.[0] ?? anywhere(room, random);
  const place = scattered ? start : near(start, room, randomFor(match, 1, mover));
  return shipAt(sky ? inRoom(room, sky.clearOf(place)) : place);
}

/** The wells, every asteroid that the batch could touch, and the ships that it cites, timed by its indices. */
export function passagesAround(
  match: Match,
  mover: number,
  batch: Batch,
  baseTick: number,
  cited: Header[],
): Passage[] {
  const sky = skyOf(match);
  const passages: Passage[] = [];
  for (let from = batch.lead; from < batch.length;) {
    const leg = sky.legAt(baseTick + from);
    const to = Math.min(batch.length, leg.length > 0 ? leg[0].last + 1 - baseTick : Infinity);
    const states = Array.from({ length: to - from }, (_, i) => poseAt(batch, from - 1 + i));
    const box = boxOf(states, 1, match.members[mover].hull!.radius);
    for (const body of leg) {
      if (body.pull !== 0 || overlap(box, boxOf([body], sky.legTicks, body.radius)))
        passages.push(body);
    }
    from = to;
  }
  for (const header of cited) {
    const { author, epoch } = header;
    const pose = readPose(header)!;
    const [vx, vy, vz] = [pose.vx, pose.vy, pose.vz].map((speed) => clamp(speed, TOP_SPEED));
    const first = firstTickOf(match, epoch + 1);
    const last = firstTickOf(match, epoch + match.rules.surroundings!.lag + 1) - 1;
    const [side, id] = [mover < author ? -1 : 1, sky.bodies + author];
    const { hull } = match.members[author];
    passages.push({ ...pose, vx, vy, vz, ...hull!, first, last, crowd: 1, side, pull: 0, id });
  }
  return passages.map((one) => ({
    ...one,
    first: one.first - baseTick,
    last: one.last - baseTick,
  }));
}

type Box = [low: number, high: number][];

/** The bounding box of the paths of spheres over `ticks`. */
function boxOf(states: Push[], ticks: number, radius: number): Box {
  return [0, 1, 2].map((axis) => {
    const ends = states.flatMap((state) => {
      const from = state[PUSH_FIELDS[axis]];
      return [from, from + ticks * stride(state[PUSH_FIELDS[3 + axis]])];
    });
    return [Math.min(...ends) - radius, Math.max(...ends) + radius];
  });
}

function overlap(a: Box, b: Box): boolean {
  return a.every(([low, high], axis) => low <= b[axis][1] && b[axis][0] <= high);
}
