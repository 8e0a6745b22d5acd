import type { CheckRequest, Effect, Event } from '../peer/machine.js';
import type { Bytes } from '../protocol/crypto.js';
import type { EventTask } from './event-queue.js';
import type { NetworkSetup } from './network.js';

/** The clock and the transport, which each network supplies. */
export interface DriverIo {
  nowMs(): number;
  schedule(atMs: number, task: EventTask): void;
  publish(node: number, bytes: Bytes): void;
  send(node: number, to: number, bytes: Bytes): void;
  /** Whatever is sent after this must wait until it is safe. In the laboratory, what restarts a node holds its store. */
  store?(key: string, bytes: Bytes): void;
}

interface QueuedCheck {
  node: number;
  request: CheckRequest;
}

/** Hands events to the machines and carries out their effects. */
export class Driver {
  private readonly running: Set<number>;
  private queuedChecks: QueuedCheck[] = [];
  private pendingChecks = 0;
  private pendingWork = 0;

  constructor(
    private readonly setup: Pick<NetworkSetup, 'machines' | 'judge' | 'observe'>,
    private readonly io: DriverIo,
  ) {
    this.running = new Set(setup.machines.keys());
  }

  get idle(): boolean {
    return this.running.size === 0 && this.pendingChecks === 0 && this.pendingWork === 0;
  }

  start(): void {
    this.setup.machines.forEach((_, node) => this.dispatch(node, { type: 'start' }));
  }

  /** True if the machine wants the event's gossip relayed. */
  dispatch(node: number, event: Event): boolean {
    const { setup, io } = this;
    const nowMs = io.nowMs();
    let relay = false;
    for (const effect of setup.machines[node].handle(event, nowMs)) {
      switch (effect.type) {
        case 'publish':
          if (effect.to) for (const to of effect.to) io.send(node, to, effect.bytes);
          else io.publish(node, effect.bytes);
          break;
        case 'send':
          io.send(node, effect.to, effect.bytes);
          break;
        case 'relay':
          relay = true;
          break;
        case 'timer':
          io.schedule(Math.max(nowMs, effect.atMs), () => this.fireTimer(node, effect));
          break;
        case 'check':
          this.queueCheck({ node, request: effect.request }, nowMs);
          break;
        case 'note':
          setup.observe(node, effect.note, nowMs);
          break;
        case 'done':
          this.running.delete(node);
          break;
        case 'store':
          io.store?.(effect.key, effect.bytes);
          break;
      }
    }
    return relay;
  }

  private fireTimer(
    node: number,
    { alarm, work }: Effect & { type: 'timer' },
  ): void | Promise<void> {
    if (!work) return void this.dispatch(node, { type: 'timer', alarm });
    this.pendingWork++;
    return work().then(() => {
      this.pendingWork--;
      this.dispatch(node, { type: 'timer', alarm });
    });
  }

  /** One referee's audit is small, so the checks of one millisecond are judged as one batch. */
  private queueCheck(queued: QueuedCheck, nowMs: number): void {
    this.pendingChecks++;
    if (this.queuedChecks.push(queued) === 1)
      this.io.schedule(Math.floor(nowMs) + 1, () => this.check());
  }

  private async check(): Promise<void> {
    const byRuleset = new Map<string, QueuedCheck[]>();
    for (const queued of this.queuedChecks) {
      const { ruleset } = queued.request.segments[0].movement;
      if (!byRuleset.get(ruleset)?.push(queued)) byRuleset.set(ruleset, [queued]);
    }
    this.queuedChecks = [];

    for (const group of byRuleset.values()) {
      // Five referees of one segment judge it five times: no peer gets another's result.
      const movements = group.flatMap(({ request }) =>
        request.segments.map(({ movement }) => movement),
      );
      const votes = await this.setup.judge(movements);
      let taken = 0;
      for (const { node, request } of group) {
        this.pendingChecks--;
        this.dispatch(node, {
          type: 'checked',
          request,
          votes: votes.slice(taken, (taken += request.segments.length)),
        });
      }
    }
  }
}
