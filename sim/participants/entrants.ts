// What a scenario's game puts into the charter: its name and options, and each member's data.
import { moduleIdOf } from '../../games/module/game.js';
import type { LoadedGame } from '../../games/module/loaded.js';
import { loadKernels } from '../../games/plug-ins/load-entries.js';
import { loadGame } from '../../games/plug-ins/load-game.js';
import { loadKernel } from '../../games/plug-ins/load.js';
import type { LoadedKernel } from '../../games/plug-ins/loaded.js';
import { encodeEntrant, gameIdOf } from '../../games/race/charter.js';
import { InputError, quoted } from '../../io/input-error.js';
import { unknown } from '../../io/suggest.js';
import { keyword } from '../../io/values.js';
import { systemCrypto } from '../../net/crypto.js';
import { NO_BYTES, type Bytes } from '../../protocol/crypto.js';
import type { GameId } from '../../protocol/generated/wire.js';
import { cheatNamed, isGameCheat, NETWORK_CHEATS } from '../adversaries/cheats.js';
import { randomFor } from '../scenario/random.js';
import type { ModuleScenario, RaceScenario } from '../scenario/schema.js';
import { designIn, limitsIn } from '../scenario/ships.js';
import { hullsOf, surroundingsOf } from '../scenario/surroundings.js';
import { haveControls } from '../scenario/tracks.js';
import { dealRoutes } from '../tracks/deal.js';
import type { Remarks, Route } from '../tracks/route.js';

export interface Entrants {
  id: GameId;
  /** By peer. */
  data: Bytes[];
  routes?: readonly Route[];
  plugIns: LoadedKernel[];
  game?: LoadedGame;
}

/** Reads the tracks, and runs the plug-ins. Throws an InputError. */
export async function raceEntrants(
  scenario: RaceScenario,
  ticks: number,
  remarks: Remarks,
): Promise<Entrants> {
  const { seed, peers, game, referees, tracks } = scenario;
  const routes = await dealRoutes(scenario, ticks, remarks);
  const designs = Array.from({ length: peers }, (_, index) =>
    designIn(scenario, randomFor(seed, `ship/${index}`)),
  );
  const ships = designs.map(
    (design, index) => routes?.[index].limits ?? limitsIn(scenario, design),
  );
  const { ids, plugIns } = await loadKernels(
    referees.kernels,
    ships,
    haveControls(tracks),
    loadKernel,
  );
  const surroundings = surroundingsOf(scenario);
  const hulls = surroundings && hullsOf(designs);
  const entrants = ships.map((limits, index) => ({
    limits,
    track: routes?.[index].track,
    hull: hulls?.[index],
  }));
  const scattered = game.course === 'scattered';
  const options = { targets: game.targets, scattered, kernels: ids, surroundings };
  return { id: gameIdOf(options, entrants), data: entrants.map(encodeEntrant), routes, plugIns };
}

/** Runs the game's module, and its trial. Throws an InputError. */
export async function moduleEntrants(scenario: ModuleScenario): Promise<Entrants> {
  const { module, options, tick_rate: tickRate, contact_lag: contactLag } = scenario.game;
  const game = await loadGame(module);
  checkCheats(scenario, game);
  const id = moduleIdOf(systemCrypto, game, { options, tickRate, contactLag });
  return { id, data: Array<Bytes>(scenario.peers).fill(NO_BYTES), plugIns: [], game };
}

/** Reading a scenario runs no module, so what it asks of its game is checked only now. */
function checkCheats({ name, cheaters }: ModuleScenario, { module, source }: LoadedGame): void {
  if (!module.bot) throw new InputError({ source }, 'the laboratory needs its "bot", to play it');
  cheaters.forEach((cheater, i) => {
    const refuse = (problem: string): never => {
      throw new InputError({ source: name }, `cheaters.${i}.cheat: ${problem}`);
    };
    const { cheat } = cheater;
    const own = cheatNamed(module, cheat);
    const names = Object.keys(module.cheats ?? {}).map(keyword) as string[];
    if (isGameCheat(cheater) && !own)
      refuse(unknown('cheat', cheat, [...names, ...NETWORK_CHEATS]));
    if (own && (!isGameCheat(cheater) || cheat === 'phantom'))
      refuse(`${quoted(cheat)} is built in, so give the game's own cheat another name`);
    if (cheat === 'uncited' && !module.meeting)
      refuse(`"uncited" needs players that meet, and ${source} has no "meeting"`);
  });
}
