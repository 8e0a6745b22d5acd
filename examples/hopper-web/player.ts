// One peer of a match: it moves its own hopper, and referees the others. People and bots are both this.
import type { PrivateKey } from '@libp2p/interface';
import hopper, { KEYS, type Hopper } from 'scrutineer/hopper';
import { attach, type GameAttachment, type ProofFile, type Store } from 'scrutineer/peer';
import type { Node } from './network.js';

/** There is no duration, so a match lasts until it is ended. Every second of every player is audited. */
export const RULES = { tickRate: 60, updateRate: 20, sampleRate: 1 };
const CHEAT_TICKS = 24;
/** After a long stall the rest wait for the next call, so that the page still answers. */
const MOST_TICKS_AT_ONCE = 10 * RULES.tickRate;

export type Match = GameAttachment<Hopper>;

export class Player {
  readonly id: string;
  match?: Match;
  /** The others, as they last signed themselves. A game with `free` would have to copy each state. */
  readonly seen = new Map<string, { tick: number; state: Hopper }>();
  /** By the id of the convicted. */
  readonly proofs = new Map<string, ProofFile>();
  /** Gives the input for a tick. */
  steer: (tick: number) => Uint8Array = () => Uint8Array.of(0);
  private tick = 0;
  private cheatTicks = 0;

  constructor(
    readonly node: Node,
    private readonly privateKey: PrivateKey,
    /** Without one, it cannot come back after a reload. */
    private readonly store?: Store,
  ) {
    this.id = node.peerId.toString();
  }

  /** False once it is convicted, or the end is decided. */
  get isPlaying(): boolean {
    return this.match?.lastTick === Infinity && this.match.standingOf(this.id) !== 'convicted';
  }

  /** Begins a match alone, as its admitter. */
  async found(): Promise<Match> {
    return this.start(await attach({ ...this.options, players: [{ id: this.id }], rules: RULES }));
  }

  /** Joins once it has been admitted, or comes back from its store. */
  async join(match: string, via: string): Promise<Match> {
    return this.start(await attach({ ...this.options, join: { match, via } }));
  }

  /** The game loop: plays each tick that is due. After a stall that is many, and none may be skipped. */
  advance(): void {
    const { match } = this;
    if (!match) return;
    const last = Math.min(match.dueTick, this.tick + MOST_TICKS_AT_ONCE);
    for (; this.tick <= last; this.tick++) {
      const input = this.steer(this.tick);
      if (this.cheatTicks === 0) match.input(this.tick, input);
      else {
        this.cheatTicks--;
        match.input(this.tick, Uint8Array.of(input[0] | KEYS.jump), { cheat: 'air-jump' });
      }
    }
  }

  /** Flies, by jumping off thin air. */
  cheat(): void {
    this.cheatTicks = CHEAT_TICKS;
  }

  /** Lets the game's own bot steer. */
  autopilot(): void {
    const match = this.match!;
    const player = match.players.lastIndexOf(this.id);
    const context = { player, options: {}, tickRate: RULES.tickRate, random: Math.random };
    this.steer = (tick) => hopper.bot!(match.state, { ...context, tick });
  }

  private start(match: Match): Match {
    this.tick = match.firstTick;
    return (this.match = match);
  }

  private get options() {
    const { node, privateKey, store, seen, proofs } = this;
    return {
      node,
      privateKey,
      store,
      game: hopper,
      onMove: ({ player, tick, state }: { player: string; tick: number; state?: Hopper }) =>
        void seen.set(player, { tick, state: state! }),
      onConviction: ({ player, proof }: { player: string; proof: ProofFile }) =>
        void proofs.set(player, proof),
    };
  }
}
