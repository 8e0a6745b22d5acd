import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { HONEST_PLAYER, ModuleMover } from '../../../games/module/mover.js';
import { scratchFile } from '../../support/files.js';

export const PADDED = resolve('test/games/module/padded-hopper.mjs');
export const KART = resolve('examples/games/kart.mjs');
export const HOPPER = { module: 'hopper', tick_rate: 60 };

let written = 0;

/** A file with the example's kart, and `parts` in place of its own. `top` is code that comes first. */
export function kartWith(parts, top = '') {
  const code = `import kart from '${pathToFileURL(KART).href}';\n${top}\nexport default { ...kart,\n${parts} };`;
  return scratchFile(`kart-${written++}.mjs`, code);
}

/** Player 0's first epoch, with one input held. */
export function firstEpochOf(match) {
  const mover = new ModuleMover(match, 0, { ...HONEST_PLAYER, input: () => Uint8Array.of(1) });
  mover.advanceTo(match.rules.epochTicks);
  return mover.close(0);
}
