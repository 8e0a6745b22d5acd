// A game from a module under an authoritative server. A state is its saved bytes.
import type { Other, Point } from '../../games/module/contract.js';
import { inUnits, otherFrom, packInputs, unpackInputs } from '../../games/module/encoding.js';
import type { Engine, GameState } from '../../games/module/engine.js';
import type { ModuleMatch } from '../../games/module/game.js';
import type { Player } from '../../games/module/mover.js';
import { Playthrough } from '../../games/module/playthrough.js';
import type { Bytes } from '../../protocol/crypto.js';
import type { Moment, Prediction, Simulation } from './simulation.js';

export type BotPlayer = Required<Player>;

/** For so many epochs after a player has met another, its client is corrected, in case a packet is lost. */
const CORRECTED_EPOCHS = 2;

interface Reading {
  position: Point;
  score: number;
  pose: Bytes;
}

/** Of each state that was played in this process. A game may refuse to restore one that a cheat has reached. */
const readings = new WeakMap<Bytes, Reading>();

/** Players meet as they do among peers, by their poses of a few epochs ago, so that the game is the same. */
export function moduleSimulation(match: ModuleMatch): Simulation<Bytes, Bytes> {
  const { game, schedule, rules } = match;
  const { engine, citationLag = Infinity } = game;
  const read = (saved: Bytes): Reading =>
    readings.get(saved) ?? engine.reading(saved, (state) => readingOf(engine, state));
  /** By epoch, and then in the roster's order. */
  const poses = new Map<number, Other[]>();
  const lastMet = new Map<number, number>();
  return {
    spawn: (mover) => game.spawnOf(mover),
    step(from, input) {
      const { mover, tick } = from;
      const others = poses.get(schedule.epochOf(tick + 1) - citationLag) ?? [];
      let playthrough: Playthrough | undefined;
      try {
        playthrough = resume(engine, from);
        playthrough.meet(others.filter(({ player }) => player !== mover));
        playthrough.advance(input);
        if (playthrough.met.size > 0) lastMet.set(mover, tick);
        return saveAndRead(engine, playthrough);
      } catch {
        engine.recover();
        return undefined;
      } finally {
        playthrough?.end();
      }
    },
    idle: ({ state }) => state,
    played(before, { mover, tick: last }, to) {
      const [{ score, pose }, tick] = [read(to), last + 1];
      const epoch = schedule.epochOf(tick);
      if (citationLag < Infinity && tick === schedule.endTick(epoch)) {
        const others = [...(poses.get(epoch) ?? []), otherFrom(mover, tick, pose)!];
        others.sort((a, b) => a.player - b.player);
        poses.set(epoch, others);
        poses.delete(epoch - schedule.retainedEpochs);
      }
      return score === before.score ? before : { score, scoreTick: tick };
    },
    positionOf: (saved) => inUnits(read(saved).position),
    save: (saved) => saved,
    restore: (saved) => saved,
    show: (saved) => engine.states.inUpdate(saved, read(saved).position),
    correction({ mover, tick, state }) {
      const since = tick - (lastMet.get(mover) ?? -Infinity);
      return engine.states.large && since <= CORRECTED_EPOCHS * rules.epochTicks
        ? state
        : undefined;
    },
    pack: packInputs,
    unpack: unpackInputs,
  };
}

/** It foresees no other player, so where players meet it goes on from the server's state. */
export function modulePrediction(match: ModuleMatch, player: BotPlayer): Prediction<Bytes, Bytes> {
  const { engine, citationLag } = match.game;
  let own: { playthrough: Playthrough; saved: Bytes } | undefined;
  const play = (from: Moment<Bytes>, run: (playthrough: Playthrough) => void): Bytes =>
    engine.attempt(`playing player ${from.mover} at tick ${from.tick + 1}`, () => {
      const goesOn = own?.saved === from.state;
      if (!goesOn) own?.playthrough.end();
      const playthrough = goesOn ? own!.playthrough : resume(engine, from);
      run(playthrough);
      own = { playthrough, saved: saveAndRead(engine, playthrough) };
      return own.saved;
    });
  return {
    advance(from) {
      let input!: Bytes;
      const state = play(from, (playthrough) => {
        input = player.input(playthrough.state, from.tick + 1);
        player.advance(playthrough, input);
      });
      return { state, input };
    },
    correct({ mover, tick, state: shown, whole }, inputs) {
      const saved = citationLag === undefined ? undefined : (whole ?? engine.states.savedIn(shown));
      if (!saved) return undefined;
      const state = play({ mover, tick, state: saved }, (playthrough) => {
        for (const input of inputs) playthrough.advance(input);
      });
      return { mover, tick: tick + inputs.length, state };
    },
  };
}

function resume(engine: Engine, { mover, tick, state }: Moment<Bytes>): Playthrough {
  return new Playthrough(engine, engine.restore(state), { player: mover, tick, scoreTick: 0 });
}

function saveAndRead(engine: Engine, playthrough: Playthrough): Bytes {
  const saved = playthrough.save();
  readings.set(saved, readingOf(engine, playthrough.state));
  return saved;
}

function readingOf(engine: Engine, state: GameState): Reading {
  return { position: engine.position(state), score: engine.score(state), pose: engine.pose(state) };
}
