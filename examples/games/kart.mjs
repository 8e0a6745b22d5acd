// A kart that drives to and fro between two flags. An input is one byte: 0 for west, 1 for east.

/** @typedef {{ x: number, speed: number, lane: number, flags: number }} Kart */
/** @typedef {{ track: number }} Options */

const ENGINE = 8; // m/s²
const TOP_SPEED = 15; // m/s

/**
 * @param {Kart} kart
 * @param {Uint8Array} input
 * @param {{ options: Options, tickRate: number }} context
 */
function drive(kart, input, { options, tickRate }, engine = ENGINE) {
  // A cheater can sign any input, so every one must be safe.
  const throttle = input[0] === 1 ? 1 : -1;
  const speed = kart.speed + (throttle * engine) / tickRate;
  kart.speed = Math.max(-TOP_SPEED, Math.min(TOP_SPEED, speed));
  kart.x += kart.speed / tickRate;
  if (kart.flags % 2 === 0 ? kart.x >= options.track : kart.x <= 0) kart.flags++;
  return kart;
}

/** @type {import('scrutineer').Game<Kart, Options>} */
export default {
  name: 'kart',
  version: 1,
  options: { track: 20 }, // metres between the flags

  spawn: ({ player, random }) => ({ x: -2 * random(), speed: 0, lane: player, flags: 0 }),
  step: (kart, input, context) => drive(kart, input, context),
  save: ({ x, speed, lane, flags }) =>
    new Uint8Array(Float64Array.of(x, speed, lane, flags).buffer),
  restore(bytes) {
    const [x, speed, lane, flags] = new Float64Array(bytes.buffer);
    if (![x, speed, lane, flags].every(Number.isFinite)) throw new Error('this is no kart');
    return { x, speed, lane, flags };
  },
  position: ({ x, lane }) => [x, 2 * lane, 0],
  score: ({ flags }) => flags,

  // Only the laboratory needs these.
  bot(kart, { random }) {
    const east = kart.flags % 2 === 0;
    return Uint8Array.of(Number(random() < 0.95 ? east : !east));
  },
  cheats: {
    nitro: (kart, input, context) => drive(kart, input, context, 1.1 * ENGINE),
  },
};
