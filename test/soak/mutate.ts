import { concat } from 'uint8arrays/concat';
import type { Bytes } from '../../protocol/crypto.js';
import type { Dice } from './dice.js';

const EDGE_BYTES = [0, 1, 0x0b, 0x7f, 0x80, 0xff];
const EDGE_NUMBERS = [0, 1, 2, 255, 2 ** 31 - 1, 2 ** 31, 2 ** 32 - 1];
// prettier-ignore
const YAML_TOKENS = [
  ': ', '- ', '[', ']', '{', '}', ',', '\n', '\n  ', '"', "'", '#', '&a ', '*a', '<<: ', '? ', '|\n', '---\n', '%', '\t',
  '!!binary ', '!!set ', '!!omap ', '!x ', 'null', 'true', '.inf', '.nan', '-1', '0', '1e999', '1e-9', '0x10', '99999',
  ' ms', ' km', '100%', 'once', '__proto__', 'constructor', 'toString', '\u001b', '\0', '../', '2001-01-01',
];

/** One to three small edits, some of which splice in pieces of `donor`. */
export function mutateBytes(dice: Dice, original: Bytes, donor: Bytes): Bytes {
  let bytes = original;
  for (let edits = dice.whole(1, 3); edits > 0; edits--) {
    // Lengths and tags are near the ends, so edits there reach the most code.
    const at = dice.pick([
      dice.whole(0, 24),
      bytes.length - dice.whole(0, 200),
      dice.whole(0, bytes.length),
    ]);
    const from = dice.whole(0, donor.length);
    const [inserted, removed] = dice.pick<[ArrayLike<number>, number]>([
      [[(bytes.at(at) ?? 0) ^ (1 << dice.whole(0, 7))], 1],
      [[dice.pick(EDGE_BYTES)], 1],
      [new Array<number>(dice.whole(1, 64)).fill(dice.pick(EDGE_BYTES)), 0],
      [[], dice.whole(1, 64)],
      [[], bytes.length],
      [donor.subarray(from, from + dice.whole(1, 256)), dice.whole(0, 256)],
    ]);
    bytes = concat([
      bytes.subarray(0, at),
      Uint8Array.from(inserted),
      bytes.subarray(at).subarray(removed),
    ]);
  }
  return new Uint8Array(bytes);
}

/** Changes one field of a decoded message, so that the result still decodes. */
export function mutateFields<T>(dice: Dice, value: T, donor: Bytes): T {
  if (value instanceof Uint8Array)
    return (dice.chance(0.2) ? new Uint8Array(0) : mutateBytes(dice, value as Bytes, donor)) as T;
  if (typeof value === 'number')
    return (dice.chance(0.5) ? dice.pick(EDGE_NUMBERS) : Math.abs(value + dice.pick([-1, 1]))) as T;
  if (typeof value !== 'object' || value === null || Object.keys(value).length === 0) return value;
  if (Array.isArray(value)) {
    const at = dice.whole(0, value.length - 1);
    const item: unknown = value[at];
    const changed = mutateFields(dice, item, donor);
    return value.toSpliced(
      at,
      1,
      ...dice.pick([[], [item, item], [item, changed], [changed]]),
    ) as T;
  }
  const [key, field] = dice.pick<[string, unknown]>(Object.entries(value));
  return { ...value, [key]: dice.chance(0.1) ? undefined : mutateFields(dice, field, donor) };
}

export function mutateText(dice: Dice, original: string, donor: string): string {
  let text = original;
  for (let edits = dice.whole(1, 3); edits > 0; edits--) {
    const words = [...text.matchAll(/[\w.%-]+/g)];
    const word = words.length > 0 && dice.chance(0.7) ? dice.pick(words) : undefined;
    const at = word?.index ?? dice.whole(0, text.length);
    const inserted = dice.chance(0.6)
      ? dice.pick(YAML_TOKENS).repeat(dice.pick([1, 1, 1, 40]))
      : dice.pick(donor.split(/[\s,]+/));
    text = text.slice(0, at) + inserted + text.slice(at + (word?.[0].length ?? dice.whole(0, 20)));
  }
  return text;
}
