// The bytes of a module's poses and inputs. module.proto describes them.
import { concat } from 'uint8arrays/concat';
import { equals } from 'uint8arrays/equals';
import { words, type Bytes } from '../../protocol/crypto.js';
import { UNITS_PER_METRE, type Position } from '../../protocol/game.js';
import { GAME_LIMITS, type Other, type Point } from './contract.js';

export const POSITION_BYTES = 12;
const LONGEST_RUN = 255;
const FARTHEST = 2 ** 31 - 1;

export function inUnits(point: Point): Position {
  const [x, y, z] = point.map((metres) =>
    Math.max(-FARTHEST, Math.min(FARTHEST, Math.round(metres * UNITS_PER_METRE))),
  );
  return [x, y, z];
}

export function inMetres([x, y, z]: Position): Point {
  return [x / UNITS_PER_METRE, y / UNITS_PER_METRE, z / UNITS_PER_METRE];
}

export function writePose(position: Point, own: Uint8Array = new Uint8Array()): Bytes {
  return concat([words(...inUnits(position)), own]);
}

export function readPose(pose: Bytes): { position: Position; own: Bytes } | undefined {
  const own = pose.subarray(POSITION_BYTES);
  if (pose.length < POSITION_BYTES || own.length > GAME_LIMITS.pose) return undefined;
  const view = new DataView(pose.buffer, pose.byteOffset);
  const [x, y, z] = [0, 4, 8].map((offset) => view.getInt32(offset, true));
  return { position: [x, y, z], own };
}

/** Of a pose that is known to be sound. */
export function positionIn(pose: Bytes): Point {
  return inMetres(readPose(pose)!.position);
}

/** The player as others meet it. Undefined if its pose is malformed. */
export function otherFrom(player: number, tick: number, pose: Bytes): Other | undefined {
  const read = readPose(pose);
  return read && { player, tick, position: inMetres(read.position), pose: read.own };
}

export function packInputs(inputs: readonly Bytes[]): Bytes {
  const packed: number[] = [];
  let run = 0;
  inputs.forEach((input, i) => {
    if (i > 0 && packed[run] < LONGEST_RUN && equals(input, inputs[i - 1])) packed[run]++;
    else run = packed.push(1, input.length, ...input) - input.length - 2;
  });
  return Uint8Array.from(packed);
}

/** Undefined if they are malformed, or are for more than `most` ticks. */
export function unpackInputs(packed: Bytes, most: number): Bytes[] | undefined {
  const inputs: Bytes[] = [];
  for (let at = 0; at < packed.length;) {
    const [ticks, length = Infinity] = packed.subarray(at, at + 2);
    const input = packed.subarray(at + 2, (at += 2 + length));
    const sound = ticks > 0 && length <= GAME_LIMITS.input && at <= packed.length;
    if (!sound || inputs.length + ticks > most) return undefined;
    for (let i = 0; i < ticks; i++) inputs.push(input);
  }
  return inputs;
}
