import type { MatchInfo, State } from '../api.js';
import { openAddress } from './address.js';
import { get } from './client.js';
import { byId, write } from './dom.js';
import { takeInput } from './input.js';
import { watchLive } from './live.js';
import { Playback } from './playback.js';
import { MatchScene } from './scene/scene.js';
import { Story } from './story.js';
import { showError, Viewer } from './viewer.js';
import { counted } from './format.js';

async function start(): Promise<void> {
  const [info, state] = await Promise.all([get<MatchInfo>('match'), get<State>('state')]);
  const story = new Story(info);
  await story.load();
  document.title = `${info.name} · Scrutineer`;
  write(byId('name'), info.name);
  write(byId('size'), counted(info.ships.length, 'peer'));

  const scene = new MatchScene(byId('scene'), info);
  const playback = new Playback(info, state.tick);
  const viewer = new Viewer(scene, story, playback);
  takeInput(viewer);
  const keepAddress = openAddress(viewer);
  if (info.interrupted) write(byId('connection'), 'replay, stopped early');
  if (info.live) {
    watchLive(scene.frames, story, playback, {
      connection(now) {
        write(byId('connection'), now);
        byId('connection').className = now;
        showError();
      },
      failure: showError,
    });
  }
  requestAnimationFrame(function show(nowMs) {
    viewer.show(nowMs);
    requestAnimationFrame(show);
    // Last, since a browser may throw when the address changes too often.
    keepAddress(nowMs);
  });
}

start().catch(showError);
