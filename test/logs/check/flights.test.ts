// Real drones and cameras. The peaks were measured by others, at 25, 100 and 400 ms.
import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { checkFiles } from '../../../dist/index.js';
import { outsideData, scratchFile } from '../../support/files.js';

const judged = async (path, maxAccel) => (await checkFiles([path], { maxAccel })).tracks[0];

it.for([
  ['outdoor_forward_5.txt', 19.1, 18.8, 16.3],
  ['indoor_forward_5.txt', 11.1, 11.1, 10.9],
  ['indoor_forward_6.txt', 24.8, 24.1, 18.9],
  ['outdoor_45_1.txt', 16.3, 16.3, 15.6],
  ['V1_02_medium.csv', 16.6, 14.4, 12.3],
  ['V1_01_easy.txt', 12.7, 11.7, 10.8],
  ['freiburg1_xyz-groundtruth.txt', 12.8, 12.0, 11.1],
  ['fr2_desk_groundtruth.txt', 13.7, 10.8, 10.3],
  ['georeferenced.tum', 10.7, 10.7, 10.7],
  ['circle_fast.txt', 353, 56.5, 10.9],
])('%s gives its known peaks, and the verdicts that follow', async ([file, ...known], context) => {
  const path = outsideData(context, 'flights', file);
  const { verdict, peak_accel_by_stride: peaks } = await judged(path, 1.2 * known[0]);
  expect(Math.abs(peaks['100ms'] / known[1] - 1)).toBeLessThan(0.1);
  expect(Math.abs(peaks['400ms'] / known[2] - 1)).toBeLessThan(0.1);
  if (file !== 'circle_fast.txt') expect(verdict).toBe('clean');
  expect((await judged(path, 0.7 * known[2])).verdict).toBe('violation');
});

it.for([0, 1, 2])(
  'finds a jump of 10 cm along axis %d of a racing flight',
  async (axis, context) => {
    const rows = readFileSync(outsideData(context, 'flights', 'indoor_forward_6.txt'), 'utf8')
      .split('\n')
      .filter((line) => /^\d/.test(line))
      .map((line) => line.split(' ').map(Number));
    const at = 7 + 6 * axis;
    for (const row of rows) if (row[0] - rows[0][0] >= at) row[1 + axis] += 0.1;
    const track = await judged(
      scratchFile('jump.txt', rows.map((row) => row.join(' ')).join('\n')),
      30,
    );
    expect(track.first_violation_s).toBeCloseTo(at, 1);
  },
);
