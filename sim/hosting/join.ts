import type { Libp2p } from '@libp2p/interface';
import { multiaddr } from '@multiformats/multiaddr';
import { setTimeout as sleep } from 'node:timers/promises';
import { thisBuild } from '../../io/build.js';
import { InputError } from '../../io/input-error.js';
import { reasonOf } from '../../io/reason.js';
import { ControlChannel, JsonStream } from '../../net/libp2p/control-channel.js';
import { allowedFiles, type AllowedFiles } from '../scenario/allowed.js';
import type { Scenario } from '../scenario/schema.js';
import type { Port } from '../shards/messages.js';
import { openShards } from '../shards/processes.js';
import { processesFor } from '../shards/split.js';
import { scenarioFromHost } from './files.js';
import { readAddress } from './invitation.js';
import { fromHost, PROTOCOL, reply, type FromHost, type FromJoiner } from './messages.js';
import {
  addressTowards,
  checkListening,
  closeControl,
  createMachineNode,
  POLL_MS,
  stopMachineNode,
} from './node.js';

const DIAL_MS = { first: 20_000, again: 5000 };
const REDIAL_MS = 250;

export interface JoinOptions {
  /** How many peers to run. By default, the host's choice. */
  peers?: number;
  processes?: number;
  /** Where its peers listen. By default, this machine's address on its way to the host. */
  ip?: string;
  /** The only files that the host's scenario may have read or run. */
  allow?: readonly string[];
  signal?: AbortSignal;
  onAdmitted?(share: { scenario: Scenario; peers: number; processes: number; ip: string }): void;
  onNews?(message: string): void;
}

/** `left`: this machine's user interrupted the match. `stopped`: the host's user did. */
export type Ending = 'played' | 'stopped' | 'left';

/** Runs some of the peers of a hosted match, until the host ends it. Throws an InputError. */
export async function joinMatch(address: string, options: JoinOptions = {}): Promise<Ending> {
  const invited = readAddress(address);
  const allowed = allowedFiles(options.allow ?? []);
  const ip = options.ip ?? (await addressTowards(invited.ip));
  await checkListening(ip);
  const node = await createMachineNode([]);
  try {
    return await new Joiner(node, invited, allowed, ip, options).run();
  } finally {
    await stopMachineNode(node);
  }
}

class Joiner {
  private readonly control = new ControlChannel((message) => this.receive(message));
  private shards: Port[] = [];
  private patienceMs = DIAL_MS.first;
  private outcome?: { ending: Ending } | { error: unknown };

  constructor(
    private readonly node: Libp2p,
    private readonly invited: ReturnType<typeof readAddress>,
    private readonly allowed: AllowedFiles,
    private readonly ip: string,
    private readonly options: JoinOptions,
  ) {}

  async run(): Promise<Ending> {
    try {
      const dialError = await this.dial(false);
      if (dialError && !this.options.signal?.aborted)
        throw this.refusal(
          `it cannot be reached (${dialError}); is it still waiting, at this address?`,
        );
      const ending = await this.stayConnected();
      if (ending === 'left') this.send({ type: 'leave', reason: 'its user stopped it' });
      return ending;
    } catch (error) {
      const reason = error instanceof InputError ? error.problem : reasonOf(error);
      this.send({ type: 'leave', reason: `it told its user: ${reason}` });
      throw error;
    } finally {
      await closeControl(this.control);
      await Promise.all(this.shards.map((shard) => shard.close()));
    }
  }

  private async stayConnected(): Promise<Ending> {
    const { control, options } = this;
    for (let cutOff = false; !options.signal?.aborted;) {
      if (this.outcome && 'error' in this.outcome) throw this.outcome.error;
      if (this.outcome) return this.outcome.ending;
      if (control.silentMs > this.patienceMs)
        throw this.refusal(
          `it has been silent for ${this.patienceMs / 1000} s, so this machine gives up`,
        );
      if (cutOff === control.connected) {
        cutOff = !control.connected;
        options.onNews?.(
          cutOff ? 'Cut off from the host; dialling again' : 'Back in touch with the host',
        );
      }
      await sleep(control.connected || !(await this.dial(true)) ? POLL_MS : REDIAL_MS);
    }
    return 'left';
  }

  /** Returns the reason, if the host could not be reached. Throws an InputError if it refuses. */
  private async dial(again: boolean): Promise<string | undefined> {
    const { host, invitation } = this.invited;
    const { peers, signal: stop } = this.options;
    const deadline = AbortSignal.timeout(again ? DIAL_MS.again : DIAL_MS.first);
    const signal = stop ? AbortSignal.any([deadline, stop]) : deadline;
    let hangUp = (): void => undefined;
    let refusal: string | undefined;
    try {
      const connection = await this.node.dial(multiaddr(host), { signal, force: true });
      hangUp = () => connection.abort(new Error('no answer'));
      signal.addEventListener('abort', hangUp);
      const channel = new JsonStream(await connection.newStream(PROTOCOL, { signal }), connection);
      channel.write({ invitation, build: thisBuild(), peers, again });
      // The welcome may follow close behind the reply.
      channel.trust();
      ({ refusal } = reply.parse(await channel.read()));
      if (refusal === undefined) return void this.control.attach(channel);
    } catch (error) {
      hangUp();
      return deadline.aborted ? 'no answer' : reasonOf(error);
    } finally {
      signal.removeEventListener('abort', hangUp);
    }
    throw this.refusal(`refused: ${refusal}`);
  }

  private receive(data: unknown): void {
    try {
      const { data: message } = fromHost.safeParse(data);
      if (!message) throw this.refusal('it sent a malformed message');
      if (!this.outcome) this.handleMessage(message);
    } catch (error) {
      this.outcome ??= { error };
    }
  }

  private handleMessage(message: FromHost): void {
    if (message.type === 'order') return this.shards.at(message.shard)?.submit(message.order);
    if (message.type === 'end') {
      if (message.problem !== undefined) throw this.refusal(`it gave up: ${message.problem}`);
      this.outcome = { ending: message.interrupted ? 'stopped' : 'played' };
    } else if (this.shards.length === 0) {
      const { ip, options } = this;
      const { peers, patienceMs } = message;
      const scenario = scenarioFromHost(message.scenario, this.allowed);
      const processes = processesFor(peers, options.processes ?? 'auto');
      this.patienceMs = patienceMs;
      this.shards = openShards(processes, { scenario, ip, secrets: 'fresh' }, (shard, message) =>
        this.send({ type: 'shard-message', shard, message }),
      );
      this.send({ type: 'ready', processes });
      options.onAdmitted?.({ scenario, peers, processes, ip });
    }
  }

  private send(message: FromJoiner): void {
    this.control.send(message);
  }

  private refusal(problem: string): InputError {
    return new InputError({ source: `the host at ${this.invited.ip}` }, problem);
  }
}
