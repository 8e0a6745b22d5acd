import type { Connection, Libp2p, Stream } from '@libp2p/interface';
import { setTimeout as sleep } from 'node:timers/promises';
import { thisBuild } from '../../io/build.js';
import { JsonStream } from '../../net/libp2p/control-channel.js';
import type { Scenario } from '../scenario/schema.js';
import { withHashes } from './files.js';
import { Guest } from './guest.js';
import { newInvitation, sameInvitation } from './invitation.js';
import { greeting, PROTOCOL, type Greeting } from './messages.js';
import { POLL_MS } from './node.js';

/** For a stranger to greet, or to read its refusal. */
const GREETING_MS = 10_000;
/** Before the match, a new machine can take a silent one's place at no cost. */
const WAITING_MS = 10_000;

export interface ReceptionOptions {
  /** How many are expected. Each gets an equal share of the peers, unless it asks for another. */
  machines: number;
  /** A machine that is silent for longer is given up. */
  patienceMs: number;
  onNews(message: string): void;
}

/** Admits the machines that have the invitation, and takes them back when they have been cut off. */
export class Reception {
  readonly invitation = newInvitation();
  /** By the id of each one's node, which Noise has proved. */
  private readonly known = new Map<string, Guest>();
  private readonly build = thisBuild();
  private readonly offered: Scenario;
  private readonly watch: NodeJS.Timeout;
  private roster?: Guest[];

  constructor(
    private readonly scenario: Scenario,
    private readonly options: ReceptionOptions,
  ) {
    this.offered = withHashes(scenario);
    this.watch = setInterval(() => this.dropSilent(), 10 * POLL_MS).unref();
  }

  async open(node: Libp2p): Promise<void> {
    await node.handle(PROTOCOL, (stream, connection) => this.answer(stream, connection));
  }

  /** Waits until every peer has a machine. Undefined if `signal` fires first. */
  async gather(signal?: AbortSignal): Promise<Guest[] | undefined> {
    const ready = ({ processes, line }: Guest): boolean =>
      processes !== undefined && line.connected && line.offset.samples > 0;
    while (this.vacancies > 0 || !this.present.every(ready)) {
      if (signal?.aborted) return undefined;
      await sleep(POLL_MS);
    }
    return (this.roster = this.present);
  }

  async close(interrupted: boolean, problem?: string): Promise<void> {
    clearInterval(this.watch);
    this.roster ??= [];
    await Promise.all(this.present.map((guest) => guest.dismiss(interrupted, problem)));
  }

  private get present(): Guest[] {
    return [...this.known.values()].filter(({ gone }) => !gone);
  }

  private get vacancies(): number {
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
    (this.known.get(id) ?? this.admit(id, ip, hello)).line.attach(channel);
  }

  private refusalOf(
    { invitation, build, peers, again }: Greeting,
    guest?: Guest,
  ): string | undefined {
    if (!sameInvitation(invitation, this.invitation))
      return "this is not the host's invitation; paste the whole address that it printed, which is new each time it starts";
    if (build !== this.build)
      return `the host runs version ${this.build} of Scrutineer, and the joiner ${build}; install the same build on both`;
    if (guest?.gone) return `the host has given this machine up: ${guest.gone}`;
    if (guest) return undefined;
    if (again || this.roster) return 'the match has begun';
    const { vacancies } = this;
    if (vacancies === 0) return 'every peer has a machine already';
    return (peers ?? 0) > vacancies ? `only ${vacancies} peers are left; lower --peers` : undefined;
  }

  private admit(id: string, ip: string, hello: Greeting): Guest {
    const { options, vacancies } = this;
    const peers =
      hello.peers ?? Math.ceil(vacancies / Math.max(1, options.machines - this.present.length));
    const name = `machine ${this.known.size + 1} (${ip})`;
    const guest = new Guest(name, ip, peers, ({ gone }) => options.onNews(`Lost ${name}: ${gone}`));
    this.known.set(id, guest);
    guest.tell({ type: 'welcome', scenario: this.offered, peers, patienceMs: options.patienceMs });
    options.onNews(`Admitted ${name}, for ${peers} of the peers; ${vacancies - peers} left`);
    return guest;
  }

  private dropSilent(): void {
    const patienceMs = Math.min(this.options.patienceMs, this.roster ? Infinity : WAITING_MS);
    for (const guest of this.present)
      if (guest.line.silentMs > patienceMs)
        guest.giveUp(`it was silent for ${patienceMs / 1000} s`);
  }
}
