// What a cheater might sign, for `doctor --game`.
import type { Bytes } from '../../protocol/crypto.js';
import { UNITS_PER_METRE } from '../../protocol/game.js';
import { GAME_LIMITS, type Other } from './contract.js';
import { inMetres, inUnits } from './encoding.js';
import type { Engine } from './engine.js';
import type { Script } from './replay.js';
import type { Stretch } from './self-check.js';

export class Junk {
  constructor(
    private readonly stretches: readonly Stretch[],
    private readonly random: () => number,
  ) {}

  /** Each is an honest start with up to two bytes changed, and random inputs. */
  scripts(count: number, ticks: number): Script[] {
    return Array.from({ length: count }, (_, i) => {
      const stretch = this.pick(this.stretches);
      const start = stretch.start.slice();
      for (let changes = i % 3; changes > 0; changes--)
        start[this.below(start.length)] = this.below(256);
      const length =
        i % 2 ? (stretch.inputs.at(0)?.length ?? 1) : this.below(GAME_LIMITS.input + 1);
      const inputs = Array.from({ length: ticks }, () => this.bytes(length));
      return { ...stretch, start, inputs };
    });
  }

  /** It holds each input for a while, and so gets far. Where players meet, it cites made-up ones. */
  farther(engine: Engine, script: Script): Script {
    const inputs = script.inputs.flatMap((input) =>
      Array.from({ length: 1 + this.below(16) }, () => input),
    );
    if (!engine.module.meeting) return { ...script, inputs };
    const { player, tick } = script;
    const { start } = this.stretches.find((one) => one.player === player && one.tick === tick)!;
    const near = inUnits(engine.reading(start, (state) => engine.position(state)));
    const others = Array.from({ length: this.below(4) }, (_, i): Other => {
      const spread = this.pick([1, 2 * UNITS_PER_METRE, 8 * UNITS_PER_METRE, 2 ** 32]);
      const [x, y, z] = near.map((place) => (place + this.below(spread) - spread / 2) | 0);
      const pose = this.pick([
        ...script.others.map((other) => other.pose),
        this.bytes(this.below(GAME_LIMITS.pose + 1)),
      ]);
      const small = pose.map(() => this.below(2));
      const position = inMetres([x, y, z]);
      return { player: player + 1 + i, tick, position, pose: this.pick([pose, small]) };
    });
    return { ...script, inputs, others };
  }

  private below(limit: number): number {
    return Math.floor(this.random() * limit);
  }

  private pick<T>(items: readonly T[]): T {
    return items[this.below(items.length)];
  }

  private bytes(length: number): Bytes {
    return Uint8Array.from({ length }, () => this.below(256));
  }
}
