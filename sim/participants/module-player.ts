// A player of a game from a module: its bot, and the cheat that may stand in for its step.
import { equals } from 'uint8arrays/equals';
import type { ModuleMatch } from '../../games/module/game.js';
import { HONEST_PLAYER, ModuleMover } from '../../games/module/mover.js';
import type { Playthrough } from '../../games/module/playthrough.js';
import type { Bytes } from '../../protocol/crypto.js';
import { citing } from '../adversaries/cheating.js';
import { cheatNamed, isGameCheat, type Cheater } from '../adversaries/cheats.js';
import { cueFor, type AdversaryContext } from '../adversaries/context.js';
import {
  modulePrediction,
  moduleSimulation,
  type BotPlayer,
} from '../baselines/module-simulation.js';
import { firstShipOf, shipAfter } from '../play/trail.js';
import { randomFor } from '../scenario/random.js';
import type { OwnMovement, OwnMovementParts } from './own-movement.js';

export function moduleMovement(parts: OwnMovementParts<ModuleMatch>): OwnMovement {
  const { participants, adversary, cheat } = parts;
  const { match, identity } = adversary;
  const self = identity.index;
  const random = randomFor(participants.scenario.seed, `bot/${self}`);
  let player: BotPlayer = {
    ...HONEST_PLAYER,
    input: (state, tick) => match.game.engine.bot(state, self, tick, random),
  };
  if (cheat && isGameCheat(cheat)) player = cheating(player, cheat, adversary);
  if (parts.recording ?? parts.watcher) player = followed(player, parts);
  return {
    moverFor: (context) => new ModuleMover(match, self, player, citing(context, cheat, adversary)),
    predicting: () => ({
      simulation: moduleSimulation(match),
      prediction: modulePrediction(match, player),
    }),
  };
}

function followed(
  player: BotPlayer,
  { adversary: { match, identity }, recording, watcher }: OwnMovementParts<ModuleMatch>,
): BotPlayer {
  let ship = firstShipOf(match, identity.index);
  return {
    ...player,
    advance(playthrough, input) {
      player.advance(playthrough, input);
      const { state, tick, score } = playthrough;
      ship = shipAfter(ship, match.game.engine.position(state));
      recording?.add(tick, ship, score);
      watcher?.flown(identity.index, tick, ship, score);
    },
  };
}

function cheating(
  honest: BotPlayer,
  cheater: Cheater,
  adversary: AdversaryContext<ModuleMatch>,
): BotPlayer {
  const { match } = adversary;
  const cheat = cheatNamed(match.game.engine.module, cheater.cheat);
  const cue = cueFor(cheater, adversary);
  const { schedule } = match;
  return {
    input: honest.input,
    advance(playthrough, input) {
      const tick = playthrough.tick + 1;
      if (!cue(tick)) return honest.advance(playthrough, input);
      // A cheat that gives the state that `step` would have did not happen.
      const legal = legalAfter(match, playthrough, input);
      playthrough.advance(input, cheat);
      if (!legal || !equals(legal, playthrough.save())) {
        const when = { atMs: schedule.tickMs(tick), segment: schedule.epochOf(tick) };
        adversary.record({ kind: 'cheat', what: cheater.cheat, ...when });
      }
    },
    vouchesFor: (epoch) => !adversary.cheatedIn.has(epoch),
  };
}

/** The saved state that `step` gives. Undefined if the game throws, as on a state that a cheat has reached. */
function legalAfter({ game }: ModuleMatch, from: Playthrough, input: Bytes): Bytes | undefined {
  let legal: Playthrough | undefined;
  try {
    legal = from.fork();
    legal.advance(input);
    return legal.save();
  } catch {
    game.engine.recover();
    return undefined;
  } finally {
    legal?.end();
  }
}
