import { samplesIn, type CheckRequest, type Effect, type Event } from '../peer/machine.js';
import type { Bytes } from '../protocol/crypto.js';
import type { Judgement, Movement } from '../protocol/game.js';
import type { EventTask } from './event-queue.js';
import type { NetworkSetup } from './network.js';
import { Processors } from './processors.js';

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
  judging?: Promise<void>;
  votes?: Judgement[];
}

/** Told whether the machine wants the event's gossip relayed, once it has made up its mind. */
export type Vetted = (relay: boolean) => void;

/** Hands events to the machines and carries out their effects. */
export class Driver {
  private readonly running: Set<number>;
  private readonly processors?: Processors;
  private readonly queuedChecks: QueuedCheck[] = [];
  private pendingChecks = 0;
  private pendingWork = 0;

  constructor(
    private readonly setup: Pick<NetworkSetup, 'machines' | 'judge' | 'checkCost' | 'observe'>,
    private readonly io: DriverIo,
  ) {
    this.running = new Set(setup.machines.keys());
    this.processors = setup.checkCost && new Processors(setup.checkCost);
  }

  get idle(): boolean {
    return this.running.size === 0 && this.pendingChecks === 0 && this.pendingWork === 0;
  }

  start(): void {
    this.setup.machines.forEach((_, node) => this.dispatch(node, { type: 'start' }));
  }

  dispatch(node: number, event: Event, vetted?: Vetted): void {
    const { setup, io } = this;
    const nowMs = io.nowMs();
    const effects = setup.machines[node].handle(event, nowMs);
    const readyMs = this.processors?.readyMs(node, effects, nowMs) ?? nowMs;
    if (readyMs <= nowMs || effects.length === 0) this.carryOut(node, effects, nowMs, vetted);
    else this.carryOutAt(readyMs, node, effects, vetted);
  }

  // Each closure has a method to itself, since a function that holds one allocates for it on every call.
  private carryOutAt(atMs: number, node: number, effects: Effect[], vetted?: Vetted): void {
    this.io.schedule(atMs, () => this.carryOut(node, effects, this.io.nowMs(), vetted));
  }

  private setTimer(node: number, timer: Effect & { type: 'timer' }, nowMs: number): void {
    this.io.schedule(Math.max(nowMs, timer.atMs), () => this.fireTimer(node, timer));
  }

  private carryOut(node: number, effects: Effect[], nowMs: number, vetted?: Vetted): void {
    const { setup, io } = this;
    let relay = false;
    for (const effect of effects) {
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
          this.setTimer(node, effect, nowMs);
          break;
        case 'check':
          this.queueCheck(node, effect.request, nowMs);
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
    vetted?.(relay);
  }

  private fireTimer(
    node: number,
    { alarm, work }: Effect & { type: 'timer' },
  ): void | Promise<void> {
    if (!work) return this.dispatch(node, { type: 'timer', alarm });
    this.pendingWork++;
    return work().then(() => {
      this.pendingWork--;
      this.dispatch(node, { type: 'timer', alarm });
    });
  }

  /** One referee's audit is small, so all that have been asked for when the first is due are judged as one batch. */
  private queueCheck(node: number, request: CheckRequest, nowMs: number): void {
    const checkedMs = this.processors?.checkedMs(node, samplesIn(request.segments), nowMs) ?? 0;
    const check: QueuedCheck = { node, request };
    const answer = (): void => {
      this.pendingChecks--;
      this.dispatch(node, { type: 'checked', request, votes: check.votes! });
    };
    this.pendingChecks++;
    this.queuedChecks.push(check);
    this.io.schedule(Math.max(checkedMs, Math.floor(nowMs) + 1), () => {
      if (check.votes) return answer();
      if (!check.judging) {
        const batch = this.queuedChecks.splice(0);
        const judging = this.judge(batch);
        for (const one of batch) one.judging = judging;
      }
      return check.judging!.then(answer);
    });
  }

  private async judge(checks: readonly QueuedCheck[]): Promise<void> {
    const byRuleset = new Map<string, QueuedCheck[]>();
    for (const check of checks) {
      const { ruleset } = check.request.segments[0].movement;
      if (!byRuleset.get(ruleset)?.push(check)) byRuleset.set(ruleset, [check]);
    }
    for (const group of byRuleset.values()) {
      // Five referees of one segment judge it five times: no peer gets another's result.
      const movements: Movement[] = [];
      const nodes: number[] = [];
      for (const { node, request } of group) {
        for (const { movement } of request.segments) {
          movements.push(movement);
          nodes.push(node);
        }
      }
      const votes = await this.setup.judge(movements, nodes);
      let taken = 0;
      for (const check of group)
        check.votes = votes.slice(taken, (taken += check.request.segments.length));
    }
  }
}
