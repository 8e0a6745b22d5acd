import { ControlChannel } from '../../net/libp2p/control-channel.js';
import type { MachineResult } from '../score/result.js';
import { ShardHandle } from '../shards/handle.js';
import type { Order } from '../shards/messages.js';
import { divide } from '../shards/split.js';
import { fromJoiner, type FromHost } from './messages.js';
import { closeLine } from './node.js';

/** A machine that has been admitted, as its host knows it. */
export class Guest {
  readonly line = new ControlChannel((message) => this.hear(message));
  /** Set once it has accepted the scenario. */
  processes?: number;
  /** Why it is gone for good, if it is. */
  gone?: string;
  private handles: ShardHandle[] = [];
  private aheadMs = 0;
  private dismissed = false;

  constructor(
    readonly name: string,
    readonly ip: string,
    readonly peers: number,
    private readonly onGone: (guest: Guest) => void,
  ) {}

  tell(message: FromHost): void {
    this.line.send(message);
  }

  /** A desk for each of its processes, which run the peers from `first` on. */
  seat(first: number, warn: (message: string) => void): ShardHandle[] {
    this.line.cutOffMs = 0;
    this.handles = divide(first, this.peers, this.processes!).map(
      (peers, shard) => new ShardHandle(peers, (order) => this.pass(shard, order), warn, this.name),
    );
    return this.handles;
  }

  giveUp(why: string): void {
    if (this.gone || this.dismissed) return;
    this.gone = why;
    this.line.close();
    for (const handle of this.handles) handle.lose(why, this.name);
    this.onGone(this);
  }

  async dismiss(interrupted: boolean, problem?: string): Promise<void> {
    if (this.gone) return;
    this.dismissed = true;
    this.tell({ type: 'end', interrupted, problem });
    await closeLine(this.line);
  }

  /** Its times are the match's, which runs at `timeScale`. */
  result(timeScale: number): MachineResult {
    const { offset, cutOffMs } = this.line;
    const seconds = (ms: number): number => Math.ceil(1000 * ms * timeScale) / 1e6;
    return {
      address: this.ip,
      peers: this.handles.flatMap(({ peers }) => peers),
      processes: this.handles.length,
      clock_uncertainty_s:
        offset.uncertaintyMs === undefined ? null : seconds(offset.uncertaintyMs),
      cut_off_s: Math.round(cutOffMs * timeScale) / 1000,
      lost: this.handles.every(({ lost }) => lost),
    };
  }

  /** A start is put in the machine's own time, by one reading of its clock for all its processes. */
  private pass(shard: number, order: Order): void {
    if (order.type === 'start') {
      if (shard === 0) this.aheadMs = this.line.offset.fix();
      order = { ...order, originMs: order.originMs + this.aheadMs };
    }
    this.tell({ type: 'order', shard, order });
  }

  private hear(data: unknown): void {
    const { data: message } = fromJoiner.safeParse(data);
    if (!message) this.giveUp('it sent a malformed message');
    else if (message.type === 'leave') this.giveUp(message.reason);
    else if (message.type === 'ready') this.processes ??= Math.min(message.processes, this.peers);
    else this.handles.at(message.shard)?.hear(message.message);
  }
}
