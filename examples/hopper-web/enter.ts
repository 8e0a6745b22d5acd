// From a key to a place in a match, in as many tries as that takes.
import type { PrivateKey } from '@libp2p/interface';
import type { Store } from 'scrutineer/peer';
import { Lobby } from './lobby.js';
import { createNode, readDirectory, type Directory, type Node } from './network.js';
import { Player } from './player.js';
import { Roster } from './roster.js';

/** libp2p gives up on a step after 5 to 10 s, which a busy phone can take. A host may also go just after it has answered. */
const TRIES = 4;
const PAUSE_MS = 1000;

/** `earlier` is the id of a match to come back to. Each try has a new node, since a failed one may leave dead connections. */
export async function enter(
  site: string,
  { privateKey, store }: { privateKey: PrivateKey; store?: Store },
  earlier?: string,
): Promise<{ me: Player; roster: Roster; directory: Directory }> {
  for (let tries = 1; ; tries++) {
    let node: Node | undefined;
    try {
      const directory = await readDirectory(site);
      node = await createNode(privateKey, directory.relay, 'person');
      const me = new Player(node, privateKey, store);
      const roster = new Roster(me);
      await new Lobby(me, site).enter(earlier);
      return { me, roster, directory };
    } catch (error) {
      await Promise.allSettled([node?.stop()]);
      if (tries === TRIES) throw error;
      console.warn(error);
    }
    await new Promise((resolve) => setTimeout(resolve, PAUSE_MS));
  }
}
