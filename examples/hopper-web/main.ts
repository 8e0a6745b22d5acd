// A tab of the game: it finds a match, plays it, and shows what its own referee finds.
import { Arena } from './arena.js';
import { Bots } from './bots.js';
import { Controls } from './controls.js';
import { forgetIdentity, identity } from './identity.js';
import { Lobby } from './lobby.js';
import { createNode, readDirectory, type Node } from './network.js';
import { element, Panels, showFailure } from './panels.js';
import { Player } from './player.js';
import { Roster } from './roster.js';

const PANELS_MS = 200;
/** libp2p gives up on a step after 5 to 10 s, which a busy phone can take. A host may also go just after it has answered. */
const TRIES = 4;

/** Enters a match, each time on a new node, since a failed try may leave connections that lead nowhere. */
async function enter(relay: string): Promise<{ me: Player; roster: Roster }> {
  const { privateKey, store } = await identity();
  for (let tries = 1; ; tries++) {
    let node: Node | undefined;
    try {
      node = await createNode(privateKey, relay, 'person');
      const me = new Player(node, privateKey, store);
      const roster = new Roster(me);
      await new Lobby(me, location.href).enter(sessionStorage.getItem('match') ?? undefined);
      return { me, roster };
    } catch (error) {
      await node?.stop();
      if (tries === TRIES) throw error;
      console.warn(error);
    }
  }
}

async function play(arena: Arena): Promise<void> {
  const directory = await readDirectory(location.href);
  const { me, roster } = await enter(directory.relay);
  const match = me.match!;
  sessionStorage.setItem('match', match.id);

  const controls = new Controls(() => me.cheat());
  me.steer = () => Uint8Array.of(controls.read());
  const bots = new Bots(me, directory, (id) => roster.isBot(id));
  if (match.admitter === me.id) bots.keep().catch(showFailure);

  const panels = new Panels(me, roster);
  setInterval(() => panels.update(), PANELS_MS);
  arena.hoppers = () => {
    me.advance();
    return roster.rows();
  };
  const ticker = new Worker('ticker.js');
  ticker.onmessage = () => {
    me.advance();
    bots.advance();
    ticker.postMessage(null);
  };
  ticker.postMessage(null);

  const { podium } = await match.finished;
  panels.showPodium(podium);
}

for (const button of document.querySelectorAll('.again'))
  button.addEventListener('click', () => {
    forgetIdentity();
    location.reload();
  });
play(new Arena(element('arena'))).catch(showFailure);
