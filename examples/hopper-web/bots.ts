// Bots fill the empty places. Each is a peer with its own key and node, in the host's tab.
import { generateKeyPair } from '@libp2p/crypto/keys';
import { addressOf, createNode, type Directory } from './network.js';
import { Player } from './player.js';

const CHECK_MS = 500;
/** A bot rests now and then, so that a person can beat it. */
const RHYTHM = { ticks: 150, resting: 45 };

export class Bots {
  /** They stay here while they leave, since they play their last second. */
  private readonly all = new Set<Player>();
  private readonly staying: Player[] = [];

  constructor(
    private readonly host: Player,
    private readonly directory: Directory,
    private readonly isBot: (id: string) => boolean,
  ) {}

  advance(): void {
    for (const bot of this.all) bot.advance();
  }

  /** Adds and removes them, one at a time, for as long as the host plays. */
  async keep(): Promise<void> {
    const { host, staying, directory } = this;
    const match = host.match!;
    while (host.isPlaying) {
      // The bots of a host that has reloaded are still on the roster for a while, with no connection.
      const people = host.node
        .getPeers()
        .map(String)
        .filter((id) => match.playing.includes(id) && !this.isBot(id));
      const wanted = Math.max(0, directory.bots - people.length);
      if (staying.length < wanted) await this.add().catch(console.warn);
      else if (staying.length > wanted) staying.pop()!.match!.leave().catch(console.warn);
      await new Promise((resolve) => setTimeout(resolve, CHECK_MS));
    }
    // Without its host a match ends by a vote, which is for the people.
    if (host.proofs.has(host.id)) await Promise.all(staying.map((bot) => bot.match!.leave()));
  }

  private async add(): Promise<void> {
    const { host, directory } = this;
    const key = await generateKeyPair('Ed25519');
    const bot = new Player(await createNode(key, directory.relay, 'bot'), key);
    const remove = async (): Promise<void> => {
      this.all.delete(bot);
      await bot.node.stop();
    };
    try {
      await bot.node.dial(addressOf(host.id, directory.relay));
      await host.match!.admit(bot.id);
      (await bot.join(host.match!.id, host.id)).finished.finally(remove).catch(console.warn);
    } catch (error) {
      await remove();
      throw error;
    }
    bot.autopilot();
    const { steer } = bot;
    const offset = Math.floor(Math.random() * RHYTHM.ticks);
    bot.steer = (tick) => {
      const rests = (tick + offset) % RHYTHM.ticks < RHYTHM.resting && bot.match!.state.vz === 0;
      return rests ? Uint8Array.of(0) : steer(tick);
    };
    this.all.add(bot);
    this.staying.push(bot);
  }
}
