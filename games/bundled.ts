import hopper from './hopper/hopper.js';
import { LoadedGame } from './module/loaded.js';

/** The modules that come with the package, by name. None has a `load` to wait for. */
export const BUNDLED_GAMES: ReadonlyMap<string, LoadedGame> = new Map([
  [hopper.name, new LoadedGame(hopper, hopper.name)],
]);
