// Judges a runner's positions: first to learn what limit they need, and then with a jump put in.
import { checkSamples } from 'scrutineer';

const lap = Array.from({ length: 600 }, (_, frame) => {
  const t = frame / 60;
  return { t, x: 20 * Math.cos(t / 4), y: 20 * Math.sin(t / 4) };
});
console.log(`an honest lap needs ${checkSamples(lap).needs_speed?.toFixed(1)} m/s`);

const jumped = lap.map((sample) => (sample.t < 4 ? sample : { ...sample, y: sample.y + 1 }));
const { verdict, first_violation_s, detail } = checkSamples(jumped, { maxSpeed: 6 });
console.log(`${verdict} at ${first_violation_s} s: ${detail}`);
