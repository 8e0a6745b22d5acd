import { encodeShipUpdate, type ShipUpdate } from '../../games/race/ship-update.js';
import { GRACE } from '../../protocol/schedule.js';
import { Authority } from './authority.js';
import { Authoritative } from './generated/messages.js';
import type { Inputs } from './inputs.js';

/** For empty space: flies each ship from its client's controls, as they come, and tells everyone. */
export class AuthoritativeServer extends Authority {
  protected take(mover: number, inputs: Inputs, nowMs: number): void {
    const before = this.states[mover];
    const after = this.advance(before, inputs, nowMs);
    if (after.tick === 0) return;
    const bytes = new Uint8Array(Authoritative.encode({ state: encodeShipUpdate(after) }));
    // Inputs that bring nothing new may mean that their answer was lost.
    if (after === before) return this.outbox.push({ type: 'send', to: mover, bytes });
    this.keep(after);
    this.broadcast(mover, bytes);
  }

  private advance(state: ShipUpdate, { firstTick, controls }: Inputs, nowMs: number): ShipUpdate {
    const { schedule, rules } = this.match;
    // A fast clock gains nothing: what is not due yet is left, and comes again.
    const dueTick = ((nowMs + GRACE * schedule.epochMs) * rules.tickRate) / 1000;
    const lastTick = Math.min(firstTick + controls.length - 1, dueTick, rules.ticks);
    for (let tick = state.tick + 1; tick >= firstTick && tick <= lastTick; tick++) {
      const next = this.fly(state, controls[tick - firstTick]);
      if (!next) break;
      state = next;
    }
    return state;
  }
}
