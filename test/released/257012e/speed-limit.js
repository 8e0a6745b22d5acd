// A kernel: nobody may move faster than `speed`. docs/kernels.md explains the parts.

const METRE = 65536;

/** @type {import('scrutineer').KernelModule<{ speed: number }>} */
export default {
  name: 'speed-limit',
  version: 1,
  fields: ['px', 'py', 'pz'],
  options: { speed: 8 }, // m/s

  settings({ tickRate }, { speed }) {
    // One tick's step, shifted down to 13 bits so that its square cannot overflow.
    const step = (speed * METRE) / tickRate;
    let shift = 0;
    while (step / (1 << shift) > 8190) shift++;
    // Rounding and shifting move a length by less than 4, which goes in the mover's favour.
    const allowed = Math.ceil(step / (1 << shift)) + 4;
    return [shift, allowed * allowed];
  },

  judge({ planes: { px, py, pz }, settings, lengthSquared }, i) {
    const [dx, dy, dz] = [px[i] - px[i - 1], py[i] - py[i - 1], pz[i] - pz[i - 1]];
    const step = lengthSquared(dx, dy, dz, settings[0]);
    return { bad: step > settings[1], peaks: [step], evidence: step ^ px[i] };
  },

  explain({ planes: { px, py, pz } }, i, { tickRate }) {
    const step = Math.hypot(px[i] - px[i - 1], py[i] - py[i - 1], pz[i] - pz[i - 1]);
    return `it moves at ${((step * tickRate) / METRE).toFixed(1)} m/s`;
  },
};
