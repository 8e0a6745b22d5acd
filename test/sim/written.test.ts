import { expect, it } from 'vitest';
import { loadScenario } from '../../index.js';
import { writtenRoutes } from '../../sim/tracks/written.js';
import { scratchFile } from '../support/files.js';

it.each([
  [50, [expect.stringContaining('break tracks.max_accel at 1.01 s')]],
  [0, []],
])('says so if a jump of %d m is lost between two ticks', async (metres, warnings) => {
  const rows = Array.from(
    { length: 2001 },
    (_, i) => `${i / 1000} ${i === 1010 ? metres : 0} 0 0\n`,
  );
  const file = scratchFile('blip.txt', rows.join(''));
  const remarks = { assumptions: [], warnings: [] };
  const [route] = await writtenRoutes(
    file,
    loadScenario({ tracks: { files: [file] } }),
    80,
    remarks,
  );
  route();
  expect(remarks.warnings).toEqual(warnings);
});
