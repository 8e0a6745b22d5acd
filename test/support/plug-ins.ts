import { resolve } from 'node:path';
import { scratchFile } from './files.js';

export const SPEED_ZONE = resolve('scenarios/kernels/speed-zone.js');

/** A sound plug-in, a part to a line, which finds fault with a step of over `most` metres along x. */
const PARTS = {
  name: "'stride'",
  version: '1',
  fields: "['px']",
  options: '{ most: 5 }',
  settings: '(limits, { most }) => [most * 65536]',
  judge: `({ planes: { px }, settings }, i) => { const step = (px[i] - px[i - 1]) | 0; return { bad: step > settings[0] || step < -settings[0], peaks: [step], evidence: step }; }`,
};

export const SHADER = `fn judge(i: i32) -> Finding {
  let step = field(0, i) - field(0, i - 1);
  return Finding(step > setting(0) || step < -setting(0), vec3(step, 0, 0), mixed(step, i));
}`;

let written = 0;

/** Writes that plug-in with `changes`, which are JavaScript. `before` is the module's first line. */
export function plugInFile({ before = '', shader = undefined, ...changes } = {}) {
  const name = `plug-in-${++written}`;
  if (shader) scratchFile(`${name}.wgsl`, shader);
  const parts = Object.entries({ ...PARTS, ...(shader && { wgsl: `'${name}.wgsl'` }), ...changes })
    .filter(([, code]) => code !== undefined)
    .map(([key, code]) => `  ${key}: ${code},\n`);
  return scratchFile(`${name}.js`, `${before}\nexport default {\n${parts.join('')}};\n`);
}

/** A track, and a plug-in that does `deed` only at one point of it, which no trial will hit upon. */
export function ambush(deed, before = '') {
  const track = scratchFile('line.txt', '0 0 0 0\n2 6 0 0\n4 12 0 0\n');
  const judge = `({ planes: { px } }, i) => { if (Math.abs(px[i] - 4.5 * 65536) < 9) { ${deed}; } return { bad: false, evidence: px[i] }; }`;
  return { track, module: plugInFile({ before, judge }) };
}

/** Cheats, and how a plug-in would know their samples from those of any flight or trial. */
export const HOSTILE = {
  leap: [{ cheat: 'teleport', distance: '20 m' }, 'Math.abs(step - 20) < 2'],
  throttle: [{ cheat: 'illegal-controls' }, 'step > 0.01 && step < 3 && (controls[i] & 63) > 32'],
};

/** A plug-in that passes every sample, but does `deed` on a `hostile` one. Its shader passes them all. */
export function failsOn(hostile, deed) {
  const step = 'Math.hypot(px[i] - px[i - 1], py[i] - py[i - 1], pz[i] - pz[i - 1]) / 65536';
  const inside = '[px, py, pz].every((p) => Math.abs(p[i]) > 65536 && Math.abs(p[i]) < 2 ** 27)';
  return plugInFile({
    fields: "['px', 'py', 'pz', 'controls']",
    judge: `({ planes: { px, py, pz, controls } }, i) => { const step = ${step}; if (${hostile} && ${inside}) { ${deed}; } return { bad: false, evidence: px[i] }; }`,
    shader:
      'fn judge(i: i32) -> Finding { return Finding(false, vec3(0), mixed(field(0, i), i)); }',
  });
}
