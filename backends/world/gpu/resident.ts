import { BODY_FIELDS, PUSH_FIELDS } from '../../../games/race/physics/body.js';
import { MAX_WELLS } from '../../../games/race/physics/well.js';
import { USAGE } from '../../gpu/flags.js';
import { WORD_BYTES } from '../../layout.js';
import { checkBodies, checkRange, tooManyPairs } from '../capacity.js';
import type { Bodies, Pairs, Pushes, Space } from '../world.js';
import { BUFFERS, LANES, type DetectPass, type Pass, type Program } from './program.js';
import { Readback } from './readback.js';
import { bucketsFor, columnsIn, ROW_WORDS, rowsOf, spaceWords } from './rows.js';

const LEAST_ROOM = 256;
const GROWTH = 4;
/** The GPU starts on these while the next are encoded. */
const TICKS_PER_SUBMIT = 16;
/** The most that are queued before the host waits for them. */
const TICKS_PER_WAIT = 4096;
/** As in all-pairs.wgsl. */
const TILE = 4 * LANES;
const PROGRESS_WORDS = 4;

type Buffers = Record<(typeof BUFFERS)[number], GPUBuffer>;

/** A world's state on the GPU, and the passes over it. */
export class Resident {
  private readonly readback: Readback;
  private readonly buffers: Buffers;
  private bindGroup?: GPUBindGroup;
  /** Whether the grid holds the bodies as they are, and no contact is counted. */
  private filed = false;
  private room: number;
  private pairCount = 0;

  /** Call it within `program.checked`. */
  constructor(
    private readonly program: Program,
    private readonly space: Space,
    private readonly mostPairs: number,
  ) {
    const bodies = Math.max(1, space.bodies);
    this.readback = new Readback(program);
    this.room = Math.min(mostPairs, Math.max(LEAST_ROOM, bodies));
    this.buffers = {
      space: this.allocate(spaceWords(space, 0).length, USAGE.uniform),
      progress: this.allocate(PROGRESS_WORDS + MAX_WELLS * ROW_WORDS),
      bodies: this.allocate(bodies * ROW_WORDS),
      pairs: this.allocate(2 * Math.max(1, this.room)),
      tallies: this.allocate(bodies * ROW_WORDS),
      pushes: this.allocate(bodies * ROW_WORDS),
      crowds: this.allocate(bodies),
      grid: this.allocate(2 + bucketsFor(bodies)),
      entries: this.allocate(4 * bodies),
    };
  }

  write(first: number, bodies: Bodies): void {
    checkBodies(first, bodies, this.space);
    this.upload(this.buffers.bodies, rowsOf(bodies), first * ROW_WORDS);
    this.filed = false;
  }

  async step(ticks: number, detectPass: DetectPass): Promise<void> {
    for (let left = this.space.bodies > 0 ? ticks : 0; left > 0;) {
      const asked = Math.min(left, TICKS_PER_WAIT);
      const { done, pairs } = await this.run([detectPass, 'resolve', 'fly'], asked);
      left -= done;
      if (done < asked) await this.grow(pairs);
      else this.pairCount = pairs;
    }
  }

  /** The first half of a tick alone. */
  async detect(): Promise<Pairs> {
    for (;;) {
      const { found } = await this.run(['search'], 1);
      this.filed = false;
      if (found <= this.room) return this.pairs(found);
      await this.grow(found);
    }
  }

  /** The second half of a tick alone. */
  async resolve(pairs: Pairs): Promise<void> {
    const count = pairs.length / 2;
    if (count > this.room) await this.grow(count);
    // Copy the pairs, because they may be in shared memory.
    this.upload(this.buffers.pairs, new Int32Array(pairs));
    await this.run(['countCrowds', 'resolve', 'fly'], 1, count);
    this.pairCount = count;
  }

  async read(first: number, count: number): Promise<Bodies> {
    return columnsIn(await this.rows(this.buffers.bodies, first, count), BODY_FIELDS);
  }

  async pushes(first: number, count: number): Promise<Pushes> {
    return columnsIn(await this.rows(this.buffers.pushes, first, count), PUSH_FIELDS);
  }

  async pairs(count = this.pairCount): Promise<Pairs> {
    return new Uint32Array((await this.readback.read(this.buffers.pairs, 0, 2 * count)).buffer);
  }

  destroy(): void {
    this.readback.destroy();
    for (const name of BUFFERS) this.buffers[name].destroy();
  }

  private async run(
    passes: readonly Pass[],
    ticks: number,
    listed = 0,
  ): Promise<{ found: number; pairs: number; done: number }> {
    const { device } = this.program;
    const { progress, bodies, pairs, pushes, crowds, grid } = this.buffers;
    const encode = (): GPUCommandEncoder => {
      this.upload(progress, Int32Array.of(listed, 0, 0, ticks));
      let encoder = device.createCommandEncoder();
      if (!this.filed) {
        for (const buffer of [crowds, grid]) encoder.clearBuffer(buffer);
        this.dispatch(encoder, ['fileAll'], 1);
        this.filed = true;
      }
      for (; ticks > TICKS_PER_SUBMIT; ticks -= TICKS_PER_SUBMIT) {
        this.dispatch(encoder, passes, TICKS_PER_SUBMIT);
        device.queue.submit([encoder.finish()]);
        encoder = device.createCommandEncoder();
      }
      this.dispatch(encoder, passes, ticks);
      return encoder;
    };
    const flies = passes.includes('fly');
    await this.readback.after(encode, [progress, pairs, ...(flies ? [bodies, pushes] : [])]);
    const words = await this.readback.read(progress, 0, PROGRESS_WORDS);
    return { found: words[0], pairs: words[1], done: words[2] };
  }

  private dispatch(encoder: GPUCommandEncoder, passes: readonly Pass[], times: number): void {
    const bodies = Math.max(1, this.space.bodies);
    const [groups, tiles] = [Math.ceil(bodies / LANES), Math.ceil(bodies / TILE)];
    const pass = encoder.beginComputePass();
    pass.setBindGroup(0, (this.bindGroup ??= this.bind()));
    for (let time = 0; time < times; time++) {
      for (const name of passes) {
        pass.setPipeline(this.program.pipeline(name));
        if (name === 'tryAll') pass.dispatchWorkgroups(tiles, tiles);
        else pass.dispatchWorkgroups(groups);
      }
    }
    pass.end();
  }

  private bind(): GPUBindGroup {
    const { buffers, program } = this;
    this.upload(buffers.space, spaceWords(this.space, this.room));
    return program.device.createBindGroup({
      layout: program.bindings,
      entries: BUFFERS.map((name, binding) => ({ binding, resource: { buffer: buffers[name] } })),
    });
  }

  /** Enlarges the list after a tick overflowed it with at least `pairs`, and so moved nothing. */
  private async grow(pairs: number): Promise<void> {
    this.filed = false;
    this.pairCount = 0;
    if (pairs > this.mostPairs) throw tooManyPairs(this.mostPairs);
    const room = Math.min(this.mostPairs, GROWTH * pairs);
    const larger = await this.program.checked(() => this.allocate(2 * room));
    this.buffers.pairs.destroy();
    [this.buffers.pairs, this.room, this.bindGroup] = [larger, room, undefined];
  }

  private rows(buffer: GPUBuffer, first: number, count: number): Promise<Int32Array> {
    checkRange(first, count, this.space);
    return this.readback.read(buffer, first * ROW_WORDS, count * ROW_WORDS);
  }

  private upload(buffer: GPUBuffer, words: Int32Array<ArrayBuffer>, at = 0): void {
    this.readback.forget(buffer);
    if (words.length > 0) this.program.device.queue.writeBuffer(buffer, at * WORD_BYTES, words);
  }

  private allocate(words: number, role = USAGE.storage): GPUBuffer {
    const usage = role | USAGE.copySource | USAGE.copyTarget;
    return this.program.device.createBuffer({ size: words * WORD_BYTES, usage });
  }
}
