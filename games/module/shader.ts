// Plays segments with a game's `wgsl`. shaders/game.wgsl is the other side.
//
//   record: player, the tick before its first, score's tick, ticks, gap, how many are cited, the
//           state, the cited players, and the inputs as they are on the wire
//   result: whether it was declined, score's tick, and the state after each kept tick
import type { Bytes } from '../../protocol/crypto.js';
import { UNITS_PER_METRE } from '../../protocol/game.js';
import { LIMITS } from '../../protocol/limits.js';
import type { Device, Program } from '../device.js';
import { RecordWriter, wordsFor, type Records } from '../records.js';
import { GAME_LIMITS } from './contract.js';
import type { Engine } from './engine.js';
import type { Script } from './replay.js';

const HEAD_WORDS = 6;
const OTHER_WORDS = 6 + wordsFor(GAME_LIMITS.pose);
const RESULT_HEAD_WORDS = 2;

/** A script whose inputs are still packed, and are known to be for `ticks` ticks. */
export interface PackedScript extends Omit<Script, 'inputs'> {
  ticks: number;
  inputs: Bytes;
}

/** What a shader says of a script. Nothing has vouched for it. */
export interface Shaded {
  scoreTick: number;
  /** By how many ticks had been played: at every `gap`, in the middle, and at the end. */
  saved: Map<number, Bytes>;
}

export class GameShader {
  private readonly program: Program;
  private readonly stateWords: number;

  /** Throws an InputError if the game's `wgsl` throws. */
  constructor(
    engine: Engine,
    private readonly stateBytes: number,
  ) {
    const { module, options, tickRate } = engine;
    const { name, wgsl, meeting } = module;
    this.stateWords = Math.max(1, wordsFor(stateBytes));
    const own = engine.attempt('writing its shader', () => {
      const text: unknown = typeof wgsl === 'function' ? wgsl({ options, tickRate }) : wgsl;
      if (typeof text === 'string') return text;
      throw new Error('wgsl must return a string');
    });
    const added = [
      `const STATE_WORDS = ${this.stateWords};`,
      module.score ? '' : 'fn score(state: State) -> i32 { return 0; }',
      meeting
        ? ''
        : 'fn touches(state: State, other: Other, at: Context) -> bool { return false; }',
    ];
    this.program = { name, wgsl: [own, ...added].join('\n') };
  }

  /** Gives a function that reads a script's result: undefined where the game's own `step` must play it. */
  async play(
    device: Device,
    scripts: readonly PackedScript[],
    gap: number,
  ): Promise<(index: number) => Shaded | undefined> {
    const { stateBytes, stateWords } = this;
    const fitting: PackedScript[] = [];
    const places = scripts.map((script) => {
      const fits = script.start.length === stateBytes && script.others.length <= LIMITS.citations;
      return fits ? fitting.push(script) - 1 : -1;
    });
    const longest = fitting.reduce((most, { ticks }) => Math.max(most, ticks), 0);
    const width = RESULT_HEAD_WORDS + stateWords * (2 + Math.floor(longest / gap));
    const results = await device.run?.(this.program, this.pack(fitting, gap), width);
    const bytes = results && new Uint8Array(results.buffer);
    return (index) => {
      const at = width * places[index];
      if (!bytes || at < 0 || results[at] !== 0) return undefined;
      const saved = new Map<number, Bytes>();
      for (const played of keptTicks(scripts[index].ticks, gap)) {
        const from = 4 * (at + RESULT_HEAD_WORDS + saved.size * stateWords);
        saved.set(played, bytes.slice(from, from + stateBytes));
      }
      return { scoreTick: results[at + 1] >>> 0, saved };
    };
  }

  private pack(scripts: readonly PackedScript[], gap: number): Records {
    const wordsOf = ({ others, inputs }: PackedScript): number =>
      HEAD_WORDS + this.stateWords + others.length * OTHER_WORDS + wordsFor(inputs.length);
    const total = scripts.reduce((sum, script) => sum + wordsOf(script), 0);
    const writer = new RecordWriter(scripts.length, total);
    for (const script of scripts) {
      const { player, tick, scoreTick, ticks, others } = script;
      writer.turnsPage();
      let at = writer.reserveRecord(wordsOf(script));
      writer.words.set([player, tick, scoreTick, ticks, gap, others.length], at);
      writer.putBytes(script.start, at + HEAD_WORDS);
      at += HEAD_WORDS + this.stateWords;
      for (const other of others) {
        const position = other.position.map((metres) => metres * UNITS_PER_METRE);
        const head = [other.player, other.tick, ...position, other.pose.length];
        writer.words.set(head, at);
        writer.putBytes(other.pose, at + head.length);
        at += OTHER_WORDS;
      }
      writer.putBytes(script.inputs, at);
    }
    return writer.finish();
  }
}

function keptTicks(ticks: number, gap: number): number[] {
  const kept: number[] = [];
  for (let played = 1; played <= ticks; played++)
    if (played % gap === 0 || played === ticks >> 1 || played === ticks) kept.push(played);
  return kept;
}
