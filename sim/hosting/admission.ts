import type { Connection, Libp2p, Stream } from '@libp2p/interface';
import { setTimeout as sleep } from 'node:timers/promises';
import { thisBuild } from '../../io/build.js';
import { JsonStream } from '../../net/libp2p/control-channel.js';
import type { Scenario } from '../scenario/schema.js';
import { withHashes } from './files.js';
import { newInvitation, sameInvitation } from './invitation.js';
import { JoinerHandle } from './joiner-handle.js';
import { greeting, PROTOCOL, type Greeting } from './messages.js';
import { POLL_MS } from './node.js';

/** How long an unknown machine has to send its greeting, or to read its refusal. */
const GREETING_MS = 10_000;
/** Before the match, a new machine can take a silent one's place at no cost. */
const WAITING_MS = 10_000;

export interface AdmissionOptions {
  /** How many machines are expected. Each gets an equal share of the peers, unless it asks for another. */
  machines: number;
  /** A machine that is silent for longer is given up. */
  patienceMs: number;
  onNews(message: string): void;
}

/** Admits the machines that have the invitation, and takes them back when they have been cut off. */
export class Admission {
  readonly invitation = newInvitation();
  /** By each machine's libp2p id, which the Noise handshake has authenticated. */
  private readonly known = new Map<string, JoinerHandle>();
  private readonly build = thisBuild();
  private readonly offered: Scenario;
  private readonly silenceCheck: NodeJS.Timeout;
  private playing?: JoinerHandle[];

  constructor(
    private readonly scenario: Scenario,
    private readonly options: AdmissionOptions,
  ) {
    this.offered = withHashes(scenario);
    this.silenceCheck = setInterval(() => this.dropSilent(), 10 * POLL_MS).unref();
  }

  async open(node: Libp2p): Promise<void> {
    await node.handle(PROTOCOL, (stream, connection) => this.answer(stream, connection));
  }

  /** Waits until every peer has a machine. Undefined if `signal` fires first. */
  async waitForAll(signal?: AbortSignal): Promise<JoinerHandle[] | undefined> {
    const ready = ({ processes, control }: JoinerHandle): boolean =>
      processes !== undefined && control.connected && control.offset.samples > 0;
    while (this.unassigned > 0 || !this.present.every(ready)) {
      if (signal?.aborted) return undefined;
      await sleep(POLL_MS);
    }
    return (this.playing = this.present);
  }

  async close(interrupted: boolean, problem?: string): Promise<void> {
    clearInterval(this.silenceCheck);
    this.playing ??= [];
    await Promise.all(this.present.map((joiner) => joiner.end(interrupted, problem)));
  }

  private get present(): JoinerHandle[] {
    return [...this.known.values()].filter(({ gone }) => !gone);
  }

  private get unassigned(): number {
    return this.present.reduce((left, { peers }) => left - peers, this.scenario.peers);
  }

  private async answer(stream: Stream, connection: Connection): Promise<void> {
    const channel = new JsonStream(stream, connection);
    const deadline = setTimeout(() => channel.hangUp(), GREETING_MS).unref();
    const hello = greeting.parse(await channel.read());
    const id = connection.remotePeer.toString();
    const ip = connection.remoteAddr.getComponents()[0].value!;
    const refusal = this.refusalOf(hello, this.known.get(id));
    channel.write({ refusal });
    if (refusal) return this.options.onNews(`Refused ${ip}, and told it: ${refusal}`);
    clearTimeout(deadline);
    (this.known.get(id) ?? this.admit(id, ip, hello)).control.attach(channel);
  }

  private refusalOf(
    { invitation, build, peers, again }: Greeting,
    joiner?: JoinerHandle,
  ): string | undefined {
    if (!sameInvitation(invitation, this.invitation))
      return "this is not the host's invitation; paste the whole address that it printed, which is new each time it starts";
    if (build !== this.build)
      return `the host runs version ${this.build} of Scrutineer, and the joiner ${build}; install the same build on both`;
    if (joiner?.gone) return `the host has given this machine up: ${joiner.gone}`;
    if (joiner) return undefined;
    if (again || this.playing) return 'the match has begun';
    const { unassigned } = this;
    if (unassigned === 0) return 'every peer has a machine already';
    return (peers ?? 0) > unassigned
      ? `only ${unassigned} peers are left; lower --peers`
      : undefined;
  }

  private admit(id: string, ip: string, hello: Greeting): JoinerHandle {
    const { options, unassigned } = this;
    const peers =
      hello.peers ?? Math.ceil(unassigned / Math.max(1, options.machines - this.present.length));
    const name = `machine ${this.known.size + 1} (${ip})`;
    const joiner = new JoinerHandle(name, ip, peers, ({ gone }) =>
      options.onNews(`Lost ${name}: ${gone}`),
    );
    this.known.set(id, joiner);
    joiner.send({ type: 'welcome', scenario: this.offered, peers, patienceMs: options.patienceMs });
    options.onNews(`Admitted ${name}, for ${peers} of the peers; ${unassigned - peers} left`);
    return joiner;
  }

  private dropSilent(): void {
    const patienceMs = Math.min(this.options.patienceMs, this.playing ? Infinity : WAITING_MS);
    for (const joiner of this.present)
      if (joiner.control.silentMs > patienceMs)
        joiner.giveUp(`it was silent for ${patienceMs / 1000} s`);
  }
}
