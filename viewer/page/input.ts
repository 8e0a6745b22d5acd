import { byId } from './dom.js';
import type { Viewer } from './viewer.js';

const TURN = Math.PI / 18;
const ZOOM = 0.8;
/** A press that moves further than this is a drag. */
const CLICK_PX = 5;

/** Ties the buttons, the keys and clicks on the scene to the viewer. */
export function takeInput(viewer: Viewer): void {
  const { scene, playback, story } = viewer;
  const [speed, truth] = [byId<HTMLSelectElement>('speed'), byId<HTMLInputElement>('truth')];
  const help = byId<HTMLDialogElement>('help');
  const canvas = byId('scene');

  const clicks = {
    play: () => {
      playback.toggle();
      if (playback.playing) viewer.leaveEvidence();
    },
    'go-live': () => {
      playback.goLive();
      viewer.leaveEvidence();
    },
    orbit: () => scene.follow(null),
    follow: () => viewer.follow(),
    previous: () => viewer.explainNext(-1),
    next: () => viewer.explainNext(1),
    close: () => viewer.back(),
    'show-help': () => help.showModal(),
    'close-help': () => help.close(),
  };
  for (const [id, action] of Object.entries(clicks)) byId(id).onclick = action;
  speed.onchange = () => (playback.speed = Number(speed.value));
  truth.onchange = () => viewer.showTruth(truth.checked);

  let pressed: PointerEvent | undefined;
  canvas.onpointerdown = (event) => (pressed = event);
  canvas.onclick = ({ x, y, offsetX, offsetY }) => {
    if (!pressed || Math.hypot(x - pressed.x, y - pressed.y) > CLICK_PX) return;
    const ship = scene.pick(offsetX, offsetY);
    if (ship !== undefined) viewer.choose(ship);
  };

  const shiftSpeed = (by: number): void => {
    speed.selectedIndex = Math.max(0, Math.min(speed.length - 1, speed.selectedIndex + by));
    playback.speed = Number(speed.value);
  };
  const keys: Partial<Record<string, () => void>> = {
    ' ': clicks.play,
    k: clicks.play,
    j: () => playback.seek(playback.tick - story.info.tick_rate),
    l: () => playback.seek(playback.tick + story.info.tick_rate),
    ',': () => playback.pauseAt(playback.tick - 1),
    '.': () => playback.pauseAt(playback.tick + 1),
    '<': () => shiftSpeed(-1),
    '>': () => shiftSpeed(1),
    n: clicks.next,
    p: clicks.previous,
    f: clicks.follow,
    o: clicks.orbit,
    t: () => viewer.showTruth(!truth.checked),
    a: () => scene.rig.nudge(TURN, 0, 1),
    d: () => scene.rig.nudge(-TURN, 0, 1),
    w: () => scene.rig.nudge(0, TURN, 1),
    s: () => scene.rig.nudge(0, -TURN, 1),
    '+': () => scene.rig.nudge(0, 0, ZOOM),
    '=': () => scene.rig.nudge(0, 0, ZOOM),
    '-': () => scene.rig.nudge(0, 0, 1 / ZOOM),
    '?': clicks['show-help'],
    escape: clicks.close,
  };
  let byPointer = false;
  addEventListener('pointerdown', () => (byPointer = true));
  addEventListener('keydown', (event) => {
    byPointer &&= event.key !== 'Tab';
    const action = keys[event.key.toLowerCase()];
    if (!action || help.open || event.ctrlKey || event.metaKey || event.altKey) return;
    const target = event.target as HTMLElement;
    if (event.key === ' ' && target.matches('button, select, #truth')) {
      // Space belongs to a control that the keyboard has reached, and not to one that was just clicked.
      if (!byPointer) return;
      target.blur();
    }
    event.preventDefault();
    action();
  });
}
