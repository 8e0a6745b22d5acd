// A kernel plug-in: within a sphere, no ship may fly faster than a limit. Speed is taken from
// positions, so a ship gains nothing by misreporting its velocity. docs/kernels.md explains the parts.

const METRE = 65536;

// Where each setting is. speed-zone.wgsl has the same list.
const CENTRE = 0;
const ZONE_SHIFT = 3;
const ZONE_LIMIT = 4;
const STEP_SHIFT = 5;
const STEP_LIMIT = 6;

/** A length as `lengthSquared` can compare it: shifted down to 13 bits. */
function scaled(metres) {
  let shift = 0;
  while ((metres * METRE) / (1 << shift) > 8190) shift++;
  return { shift, length: (metres * METRE) / (1 << shift) };
}

function measure({ planes: { px, py, pz }, settings, lengthSquared }, i) {
  const distance = lengthSquared(
    px[i] - settings[CENTRE],
    py[i] - settings[CENTRE + 1],
    pz[i] - settings[CENTRE + 2],
    settings[ZONE_SHIFT],
  );
  const step = lengthSquared(
    px[i] - px[i - 1],
    py[i] - py[i - 1],
    pz[i] - pz[i - 1],
    settings[STEP_SHIFT],
  );
  return { distance, step };
}

export default {
  name: 'speed-zone',
  version: 1,
  fields: ['px', 'py', 'pz'],
  history: 1,
  wgsl: 'speed-zone.wgsl',

  // In metres, and metres a second.
  options: { centre: [0, 0, 0], radius: 150, speed: 50 },

  settings({ tickRate }, { centre, radius, speed }) {
    if (centre.length !== 3 || centre.some((metres) => Math.abs(metres) > 16000))
      throw new Error('the centre is [x, y, z], each within 16000 m');
    if (radius <= 0 || radius > 30000) throw new Error('the radius is above 0, up to 30000 m');
    if (speed <= 0 || speed > 10000) throw new Error('the speed is above 0, up to 10000 m/s');
    const zone = scaled(radius);
    const step = scaled(speed / tickRate);
    // Shifting moves a length by less than 2. Both margins go in the ship's favour.
    const inside = Math.max(0, Math.floor(zone.length) - 2);
    const allowed = Math.ceil(step.length) + 2;
    return [
      ...centre.map((metres) => Math.round(metres * METRE)),
      zone.shift,
      inside * inside,
      step.shift,
      allowed * allowed,
    ];
  },

  judge(input, i) {
    const { distance, step } = measure(input, i);
    const inZone = distance <= input.settings[ZONE_LIMIT];
    return {
      bad: inZone && step > input.settings[STEP_LIMIT],
      peaks: [inZone ? step : 0],
      // Of every sample, in the zone or not, so that no referee can guess it.
      evidence: distance ^ step,
    };
  },

  explain({ planes: { px, py, pz }, settings }, i, { tickRate }) {
    const speed = (step) => `${((step * tickRate) / METRE).toFixed(1)} m/s`;
    const flown = Math.hypot(px[i] - px[i - 1], py[i] - py[i - 1], pz[i] - pz[i - 1]);
    const allowed = (Math.sqrt(settings[STEP_LIMIT]) - 2) * (1 << settings[STEP_SHIFT]);
    return `it flies at ${speed(flown)} in the zone, and the limit is ${speed(allowed)}`;
  },
};
