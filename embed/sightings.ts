// Tells the game of the others' movement.
import type { Note } from '../peer/machine.js';
import type { Referee } from '../referee/referee.js';
import type { OwnPlayer, Tell } from './own-game.js';

export interface SightingsParts {
  referee: Referee;
  player: OwnPlayer;
  /** Whether updates show the ticks within a segment. */
  updates: boolean;
  /** Whether the game is still told of this mover. */
  isShown(mover: number): boolean;
  onMove(mover: number, tick: number, seen: object): void;
}

export class Sightings {
  /** By mover: the last tick that the game has been told of. */
  private readonly toldTicks = new Map<number, number>();

  constructor(private readonly parts: SightingsParts) {}

  observe(note: Note & { what: 'sees' | 'holds' }): void {
    const { referee, player, updates } = this.parts;
    const { mover } = note;
    if (note.what === 'sees')
      return this.tell(mover, note.tick, (tell) => player.seeUpdate(note.tick, note.state!, tell));
    const { match, archive } = referee;
    const segment = archive.shown(mover, note.epoch);
    const lastTick = Math.min(match.lastTickOf(mover), match.schedule.endTick(note.epoch));
    if (segment) this.tell(mover, lastTick, (tell) => player.seeSegment(segment, !updates, tell));
  }

  /** `see` decodes the mover's movement up to `lastTick`. It is called only if the game wants some of it. */
  private tell(mover: number, lastTick: number, see: (tell: Tell) => void): void {
    const { parts, toldTicks } = this;
    const wanted = (tick: number): boolean =>
      tick > (toldTicks.get(mover) ?? 0) && parts.isShown(mover);
    if (!wanted(lastTick)) return;
    see((tick, seen) => {
      if (!wanted(tick)) return;
      toldTicks.set(mover, tick);
      parts.onMove(mover, tick, seen);
    });
  }
}
