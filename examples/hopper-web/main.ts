// A tab of the game: it finds a match, plays it, and shows what its own referee finds.
import { Arena } from './arena.js';
import { Bots } from './bots.js';
import { Controls } from './controls.js';
import { forgetIdentity, identity } from './identity.js';
import { Lobby } from './lobby.js';
import { createNode, readDirectory } from './network.js';
import { element, Panels, showFailure } from './panels.js';
import { Player } from './player.js';
import { Roster } from './roster.js';

const PANELS_MS = 200;

async function play(arena: Arena): Promise<void> {
  const directory = await readDirectory(location.href);
  const { privateKey, store } = await identity();
  const me = new Player(await createNode(privateKey, directory.relay, 'person'), privateKey, store);
  const roster = new Roster(me);
  const match = await new Lobby(me, location.href).enter(
    sessionStorage.getItem('match') ?? undefined,
  );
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
