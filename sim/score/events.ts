import type { Note } from '../../peer/machine.js';
import type { Played } from './played.js';
import { suspicionsOf } from './suspicions.js';

/** One line of events.jsonl. Peers are named by their place in the result's `peers`. */
export interface LoggedEvent extends Record<string, unknown> {
  t_s: number;
  event: string;
}

const seconds = (ms: number): number => Math.round(ms) / 1000;

/** Every cheat, audit, vote and verdict of a match. */
export class EventLog {
  private readonly events: LoggedEvent[] = [];

  observe(peer: number, note: Note, atMs: number): void {
    const log = (event: string, details: object): void =>
      void this.events.push({ t_s: seconds(atMs), event, peer, ...details });
    switch (note.what) {
      case 'called':
        return log('audit', { mover: note.mover, epoch: note.epoch });
      case 'voted': {
        const { firstBadTick, checksum } = note.vote;
        const outcome = firstBadTick === 0 ? 'clean' : 'violation';
        return log('vote', {
          mover: note.mover,
          epoch: note.epoch,
          outcome,
          first_bad_tick: firstBadTick || null,
          checksum,
        });
      }
      case 'abstained':
        if (note.lacking === 'budget') log('shed', { mover: note.mover, epoch: note.epoch });
        return;
      case 'convicted':
        return log('verdict', { about: note.peer, standing: 'convicted' });
      case 'suspected':
        return log('verdict', { about: note.peer, standing: 'suspected', reason: note.reason });
      case 'cleared':
        return log('verdict', { about: note.peer, standing: 'clear' });
      default:
        return;
    }
  }

  /** In order of time, with the injector's record among them, and the suspicions that crashes ended. */
  with(played: Played): LoggedEvent[] {
    const forgotten = played.match.everyone.flatMap((peer) =>
      suspicionsOf(played, peer)
        .filter(({ lost }) => lost)
        .map(({ peer: about, endMs }) => ({
          t_s: seconds(endMs),
          event: 'verdict',
          peer,
          about,
          standing: 'clear',
          reason: 'crash',
        })),
    );
    // By peer, since threads record them apart.
    const misbehaviours = played.truth.misbehaviours.toSorted((a, b) => a.peer - b.peer);
    const truth = misbehaviours.map(({ kind, peer, what, atMs, segment }) => ({
      t_s: seconds(atMs),
      event: kind,
      peer,
      what,
      epoch: segment,
    }));
    return [...truth, ...this.events, ...forgotten].sort((a, b) => a.t_s - b.t_s);
  }
}
