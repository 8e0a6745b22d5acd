// The page's address holds its view, as in #tick=120&verdict=3&follow=5&truth=off.
import { OTHER_MATCH } from './client.js';
import type { Viewer } from './viewer.js';

/** Browsers limit how often an address may change, and the time does so on every frame. */
const TICK_EVERY_MS = 500;

/** Shows the view that the address names. Returns what keeps the address up to date, on each frame. */
export function openAddress(viewer: Viewer): (nowMs: number) => void {
  const { playback, story, scene } = viewer;
  let [written, writtenMs, leaving] = ['', 0, false];
  const write = (parts: Record<string, unknown>): void => {
    const given = Object.entries(parts).filter(([, value]) => value !== null);
    const hash = given.map((part) => part.join('=')).join('&');
    if (hash !== location.hash.slice(1))
      history.replaceState(null, '', hash ? `#${hash}` : location.pathname);
  };
  const read = (address: string): void => {
    const parts = new URLSearchParams(new URL(address).hash.slice(1));
    const below = (name: string, limit: number): number | null =>
      /^\d+$/.test(parts.get(name) ?? '') && Number(parts.get(name)) < limit
        ? Number(parts.get(name))
        : null;
    const [tick, follow] = [below('tick', Infinity), below('follow', story.info.ships.length)];
    const verdict = story.verdicts.find(({ peer }) => peer === below('verdict', Infinity));
    viewer.showTruth(parts.get('truth') !== 'off');
    viewer.back();
    scene.follow(follow);
    if (tick !== null) playback.pauseAt(tick);
    if (verdict) viewer.explain(verdict.peer, { tick, follow });
  };
  const truth = (): string | null => (story.truth ? null : 'off');

  read(location.href);
  // A frame may have written the old view over the new address before this event comes.
  addEventListener('hashchange', ({ newURL }) => read(newURL));
  // The time that an action ends on is written at once: a reload does not wait for `beforeunload` to write it.
  for (const end of ['change', 'click', 'keyup']) addEventListener(end, () => (written = ''));
  addEventListener(OTHER_MATCH, () => {
    leaving = true;
    write({ truth: truth() });
  });
  return (nowMs) => {
    const rest = { verdict: viewer.asked, follow: scene.followed, truth: truth() };
    // A verdict moves the play head when it comes, which is later than the click.
    const state = [playback.playing, playback.keepingUp, viewer.explained?.peer];
    const key = [...state, ...Object.values(rest)].join();
    if (leaving || (key === written && nowMs - writtenMs < TICK_EVERY_MS)) return;
    [written, writtenMs] = [key, nowMs];
    write({ tick: playback.keepingUp ? null : Math.floor(playback.tick), ...rest });
  };
}
