// The players as the page shows them. A name and a colour follow from a place, so all tabs agree on them.
import type { Hopper } from 'scrutineer/hopper';
import { RULES, type Player } from './player.js';

// prettier-ignore
const COLOURS = Object.entries({
  Sky: '#4cc3ff', Coral: '#ff8a70', Mint: '#56e0a8', Lilac: '#b79bff', Rose: '#ff8ac6', Lime: '#b8e356',
  Snow: '#e6edf7', Cobalt: '#6f8dff', Peach: '#ffbf94', Teal: '#33c9cf', Orchid: '#e07cf2', Sand: '#d4c08f',
});
const SILENT_TICKS = 3 * RULES.tickRate;

export interface Row {
  id: string;
  place: number;
  name: string;
  colour: string;
  isMe: boolean;
  standing: string;
  /** Undefined until its first move. */
  state?: Hopper;
  /** Whether nothing has been heard of it lately. */
  silent: boolean;
}

export class Roster {
  private readonly bots = new Set<string>();

  constructor(private readonly me: Player) {
    me.node.addEventListener('peer:identify', ({ detail }) => {
      if (detail.agentVersion === 'bot') this.bots.add(detail.peerId.toString());
    });
  }

  isBot(id: string): boolean {
    return this.bots.has(id);
  }

  /** Those who play, and the convicted. */
  rows(): Row[] {
    const { match, proofs } = this.me;
    return [...new Set([...match!.playing, ...proofs.keys()])].map((id) => this.rowOf(id));
  }

  rowOf(id: string): Row {
    const match = this.me.match!;
    const place = match.players.lastIndexOf(id);
    const [name, colour] = COLOURS[place % COLOURS.length];
    const lap = Math.floor(place / COLOURS.length);
    const isMe = id === this.me.id;
    const seen = isMe ? { state: match.state, tick: match.dueTick } : this.me.seen.get(id);
    return {
      id,
      place,
      name: lap > 0 ? `${name} ${lap + 1}` : name,
      colour,
      isMe,
      standing: match.standingOf(id),
      state: seen?.state,
      silent: !seen || match.dueTick - seen.tick > SILENT_TICKS,
    };
  }
}
