// The object that `attach` gives to the game.
import { InputError, quoted } from '../io/input-error.js';
import type { AnyAttachment } from './options.js';
import { CLOSED } from './reception.js';
import type { Session } from './session.js';
import { ed25519Id } from './terms.js';

/** How many epochs or seconds another player's `end` waits to see that the admitter has gone. */
const ADMITTER_PATIENCE = 6;

/** `ended` settles once the session has left the node. */
export function attachmentOf(
  session: Session,
  ended: Promise<{ interrupted: boolean }>,
): AnyAttachment {
  const { player, players, reception } = session;
  const placeOf = (id: unknown, source: string): number => {
    const place = players.placeOf(String(id));
    if (place !== undefined) return place;
    throw new InputError({ source }, `${quoted(id)} is not in this match`);
  };
  const mustBeOpen = (source: string): void => {
    if (!reception.admitter) throw new InputError({ source }, CLOSED);
  };
  const common = {
    id: session.id,
    admitter: reception.admitter?.toString(),
    firstTick: player.lastTick + 1,
    get players() {
      return players.ids.map(String);
    },
    get playing() {
      return players.playing.map((place) => players.idOf(place));
    },
    get dueTick() {
      return session.dueTick;
    },
    get lastTick() {
      return session.lastTick;
    },
    get backend() {
      return session.device!.inUse;
    },
    get state() {
      return player.state;
    },
    standingOf: (id: unknown) => players.standingOf(placeOf(id, 'standingOf')),
    verify: async (id: unknown) => session.verifier.verify(placeOf(id, 'verify')),
    async leave() {
      mustBeOpen('leave');
      session.dispatch({ type: 'leave' });
      await ended;
    },
    async end() {
      mustBeOpen('end');
      await mayEnd(session);
      session.dispatch({ type: 'end' });
      await ended;
    },
  };
  if (player.handedBy === 'move') {
    const move = (tick: number, state: unknown): void => session.take(tick, state);
    return Object.assign(common, { move, finished: ended });
  }
  const finished = ended.then((ending) => ({ ...ending, podium: session.podium }));
  return Object.assign(common, {
    input(tick: number, input: unknown, options?: unknown) {
      session.take(tick, input, options);
      return player.state;
    },
    // eslint-disable-next-line @typescript-eslint/require-await
    async admit(id: unknown) {
      const refusal = reception.invite(ed25519Id(String(id), 'admit').toString());
      if (refusal) throw new InputError({ source: 'admit' }, refusal);
    },
    finished,
  });
}

async function mayEnd(session: Session): Promise<void> {
  const { peer, reception } = session;
  const { schedule } = peer.referee.match;
  for (let waited = 0; !reception.isAdmitter && !peer.membership!.ending.admitterIsGone; waited++) {
    if (!session.isLive || peer.membership!.ending.isDecided) return;
    if (waited === schedule.atLeast(ADMITTER_PATIENCE)) {
      const admitter = reception.admitter!.toString();
      const problem = `only the admitter, ${admitter}, ends the match, for as long as it plays`;
      throw new InputError({ source: 'end' }, problem);
    }
    await new Promise((resolve) => setTimeout(resolve, schedule.epochMs));
  }
}
