import type { CheckRequest, Effect, Event } from '../peer/machine.js';
import type { Bytes } from '../protocol/crypto.js';
import type { Task } from './event-queue.js';
import type { Setup } from './network.js';

/** The part in which the two networks differ. */
export interface Wiring {
  nowMs(): number;
  schedule(atMs: number, task: Task): void;
  publish(node: number, bytes: Bytes): void;
  send(node: number, to: number, bytes: Bytes): void;
}

interface Pending {
  node: number;
  request: CheckRequest;
}

/** Hands events to the machines and carries out their effects. */
export class Driver {
  private readonly running: Set<number>;
  private gathered: Pending[] = [];
  private checksOut = 0;
  private workOut = 0;

  constructor(
    private readonly setup: Pick<Setup, 'machines' | 'judge' | 'observe'>,
    private readonly wiring: Wiring,
  ) {
    this.running = new Set(setup.machines.keys());
  }

  get idle(): boolean {
    return this.running.size === 0 && this.checksOut === 0 && this.workOut === 0;
  }

  start(): void {
    this.setup.machines.forEach((_, node) => this.dispatch(node, { type: 'start' }));
  }

  /** True if the machine wants the event's gossip relayed. */
  dispatch(node: number, event: Event): boolean {
    const { setup, wiring } = this;
    const nowMs = wiring.nowMs();
    let relay = false;
    for (const effect of setup.machines[node].handle(event, nowMs)) {
      switch (effect.type) {
        case 'publish':
          if (effect.to) for (const to of effect.to) wiring.send(node, to, effect.bytes);
          else wiring.publish(node, effect.bytes);
          break;
        case 'send':
          wiring.send(node, effect.to, effect.bytes);
          break;
        case 'relay':
          relay = true;
          break;
        case 'timer':
          wiring.schedule(Math.max(nowMs, effect.atMs), () => this.ring(node, effect));
          break;
        case 'check':
          this.gather({ node, request: effect.request }, nowMs);
          break;
        case 'note':
          setup.observe(node, effect.note, nowMs);
          break;
        case 'done':
          this.running.delete(node);
          break;
        case 'store':
          // Only a node that can be restarted has a store, and whatever restarts it keeps that.
          break;
      }
    }
    return relay;
  }

  private ring(node: number, { alarm, work }: Effect & { type: 'timer' }): void | Promise<void> {
    if (!work) return void this.dispatch(node, { type: 'timer', alarm });
    this.workOut++;
    return work().then(() => {
      this.workOut--;
      this.dispatch(node, { type: 'timer', alarm });
    });
  }

  /** One referee's audit is small, so all that are asked for within a millisecond go together. */
  private gather(pending: Pending, nowMs: number): void {
    this.checksOut++;
    if (this.gathered.push(pending) === 1)
      this.wiring.schedule(Math.floor(nowMs) + 1, () => this.check());
  }

  private async check(): Promise<void> {
    const byRuleset = new Map<string, Pending[]>();
    for (const pending of this.gathered) {
      const { ruleset } = pending.request.segments[0].movement;
      if (!byRuleset.get(ruleset)?.push(pending)) byRuleset.set(ruleset, [pending]);
    }
    this.gathered = [];

    for (const group of byRuleset.values()) {
      // Five referees of one segment judge it five times: no peer gets another's result.
      const movements = group.flatMap(({ request }) =>
        request.segments.map(({ movement }) => movement),
      );
      const votes = await this.setup.judge(movements);
      let taken = 0;
      for (const { node, request } of group) {
        this.checksOut--;
        this.dispatch(node, {
          type: 'checked',
          request,
          votes: votes.slice(taken, (taken += request.segments.length)),
        });
      }
    }
  }
}
