import { ControlChannel } from '../../net/libp2p/control-channel.js';
import type { MachineResult } from '../score/result.js';
import { ShardHandle } from '../shards/handle.js';
import type { Order } from '../shards/messages.js';
import { divide } from '../shards/split.js';
import { fromJoiner, type FromHost } from './messages.js';
import { closeControl } from './node.js';

/** The host's end of a machine that has been admitted. */
export class JoinerHandle {
  readonly control = new ControlChannel((message) => this.receive(message));
  /** Set once the machine has accepted the scenario. */
  processes?: number;
  /** Set once the machine is given up: the reason. */
  gone?: string;
  private handles: ShardHandle[] = [];
  private aheadMs = 0;
  private ended = false;

  constructor(
    readonly name: string,
    readonly ip: string,
    readonly peers: number,
    private readonly onGone: (joiner: JoinerHandle) => void,
  ) {}

  send(message: FromHost): void {
    this.control.send(message);
  }

  /** A handle for each of the machine's processes, which run the peers from `first` on. */
  openHandles(first: number, warn: (message: string) => void): ShardHandle[] {
    this.control.cutOffMs = 0;
    this.handles = divide(first, this.peers, this.processes!).map(
      (peers, shard) =>
        new ShardHandle(peers, (order) => this.forward(shard, order), warn, this.name),
    );
    return this.handles;
  }

  giveUp(why: string): void {
    if (this.gone || this.ended) return;
    this.gone = why;
    this.control.close();
    for (const handle of this.handles) handle.lose(why, this.name);
    this.onGone(this);
  }

  async end(interrupted: boolean, problem?: string): Promise<void> {
    if (this.gone) return;
    this.ended = true;
    this.send({ type: 'end', interrupted, problem });
    await closeControl(this.control);
  }

  /** Times are on the match's clock, which runs at `timeScale`. */
  result(timeScale: number): MachineResult {
    const { offset, cutOffMs } = this.control;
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

  /** A start time is converted to the machine's clock, with one offset for all its processes. */
  private forward(shard: number, order: Order): void {
    if (order.type === 'start') {
      if (shard === 0) this.aheadMs = this.control.offset.fix();
      order = { ...order, originMs: order.originMs + this.aheadMs };
    }
    this.send({ type: 'order', shard, order });
  }

  private receive(data: unknown): void {
    const { data: message } = fromJoiner.safeParse(data);
    if (!message) this.giveUp('it sent a malformed message');
    else if (message.type === 'leave') this.giveUp(message.reason);
    else if (message.type === 'ready') this.processes ??= Math.min(message.processes, this.peers);
    else this.handles.at(message.shard)?.receive(message.message);
  }
}
