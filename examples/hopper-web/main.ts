// A tab of the game: it finds a match, plays it, and shows what its own referee finds.
import { Arena } from './arena.js';
import { Bots } from './bots.js';
import { Controls } from './controls.js';
import { enter } from './enter.js';
import { forgetIdentity, identity } from './identity.js';
import { element, Panels, showFailure } from './panels.js';

const PANELS_MS = 200;

async function play(arena: Arena): Promise<void> {
  // A duplicated tab forgets its original's match along with the key, so the key comes first.
  const own = await identity();
  const earlier = sessionStorage.getItem('match') ?? undefined;
  const { me, roster, directory } = await enter(location.href, own, earlier);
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
