import type { State } from '../api.js';
import { get, getFrames, listen } from './client.js';
import type { Frames } from './frames.js';
import type { Playback } from './playback.js';
import { TRAIL_S } from './scene/trails.js';
import type { Story } from './story.js';

/** However much happens, the story is read again no more often than this. */
const RELOAD_MS = 500;

export type Connection = 'live' | 'stalled' | 'reconnecting' | 'ended' | 'stopped early';

/** Keeps the frames, the story and the play head up with a live match. */
export function watchLive(
  frames: Frames,
  story: Story,
  playback: Playback,
  tell: { connection(now: Connection): void; failure(error: Error): void },
): void {
  const reach = (tick: number) => (playback.newestTick = Math.max(playback.newestTick, tick));
  const take = (frame: Float32Array): void => {
    if (frame.length === 0) return;
    reach(frame[0]);
    if (!playback.keepingUp) return;
    frames.add(frame);
    // A hidden tab draws nothing, and must not hoard frames meanwhile.
    if (frame[0] - playback.tick > 5 * story.info.tick_rate) playback.goLive();
    frames.keep(playback.tick - (TRAIL_S + 1) * story.info.tick_rate, Infinity);
  };

  let [stale, loading] = [false, false];
  const reload = async (): Promise<void> => {
    stale = true;
    if (loading) return;
    loading = true;
    while (stale) {
      stale = false;
      await story.load().catch((error: Error) => tell.failure(error));
      await new Promise((resolve) => setTimeout(resolve, RELOAD_MS));
    }
    loading = false;
  };
  const catchUp = async (): Promise<void> => {
    const { tick, peers } = await get<State>('state');
    story.seat(peers.filter(({ piloted }) => piloted).map(({ index }) => index));
    take(await getFrames(tick, 1, 1));
  };

  listen({
    opened() {
      tell.connection('live');
      catchUp().catch((error: Error) => tell.failure(error));
      void reload();
    },
    dropped: () => tell.connection('reconnecting'),
    stalled: (now) => tell.connection(now ? 'stalled' : 'live'),
    frame: take,
    message(message) {
      if (message.type === 'marks') void reload();
      if (message.type === 'pilots') story.seat(message.piloted);
      if (message.type === 'error') tell.failure(new Error(message.error.message));
      if (message.type === 'end') {
        void reload();
        story.podium = message.podium;
        playback.live = false;
        tell.connection(message.interrupted ? 'stopped early' : 'ended');
      }
    },
  });
}
