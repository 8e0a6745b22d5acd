import { GRACE } from '../../protocol/schedule.js';
import { Authority } from './authority.js';
import { Authoritative } from './generated/messages.js';
import type { Inputs, Moment } from './simulation.js';

/** Where no tick waits for another player's: plays each from its client's inputs, as they come, and tells everyone. */
export class AuthoritativeServer<State, Input> extends Authority<State, Input> {
  protected take(mover: number, inputs: Inputs<Input>, nowMs: number): void {
    const before = this.states[mover];
    const after = this.advance(before, inputs, nowMs);
    if (after.tick === this.match.startTickOf(mover)) return;
    const [state, whole] = [this.updateOf(after), this.simulation.correction?.(after)];
    const bytes = new Uint8Array(Authoritative.encode({ state }));
    const own = whole ? new Uint8Array(Authoritative.encode({ state, whole })) : bytes;
    // Inputs that bring nothing new may mean that their answer was lost.
    if (after === before) return this.outbox.push({ type: 'send', to: mover, bytes: own });
    this.keep(after);
    this.broadcast(mover, bytes, own);
  }

  private advance(
    moment: Moment<State>,
    { firstTick, inputs }: Inputs<Input>,
    nowMs: number,
  ): Moment<State> {
    const { schedule, rules } = this.match;
    // A fast clock gains nothing: what is not due yet is left, and comes again.
    const dueTick = ((nowMs + GRACE * schedule.epochMs) * rules.tickRate) / 1000;
    const lastTick = Math.min(firstTick + inputs.length - 1, dueTick, rules.ticks);
    for (let tick = moment.tick + 1; tick >= firstTick && tick <= lastTick; tick++) {
      const next = this.play(moment, inputs[tick - firstTick]);
      if (!next) break;
      moment = next;
    }
    return moment;
  }
}
