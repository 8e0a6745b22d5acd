import type { Outbox } from '../../peer/machine.js';
import type { Stored } from '../../peer/mover.js';
import type { Match } from '../../protocol/match.js';
import { ABSENCE } from '../../referee/presence.js';

/** The clients that an authoritative server serves: each from its first packet, until it leaves or has long been silent. */
export class Attendance {
  /** In the roster's order. */
  present: number[];
  private readonly heardMs = new Map<number, number>();
  private readonly left = new Set<number>();

  constructor(
    private readonly match: Match,
    private readonly outbox: Outbox,
    stored: Stored,
  ) {
    this.present = match.everyone.filter(
      (client) => stored.get(`present/${client}`)?.[0] ?? client < match.founders,
    );
  }

  has(client: number): boolean {
    return !this.match.open || this.present.includes(client);
  }

  hear(client: number, nowMs: number, leaving: boolean): void {
    if (!this.match.open) return;
    if (leaving) this.left.add(client);
    this.heardMs.set(client, nowMs);
    this.mark(client, !this.left.has(client));
  }

  /** It gives up on a client when a peer would. */
  dropSilent(nowMs: number): void {
    const { open, schedule } = this.match;
    if (!open) return;
    for (const client of this.present) {
      const heardMs = this.heardMs.get(client) ?? nowMs;
      this.heardMs.set(client, heardMs);
      if (nowMs - heardMs > (schedule.atLeast(ABSENCE) + 1) * schedule.epochMs)
        this.mark(client, false);
    }
  }

  private mark(client: number, present: boolean): void {
    if (present === this.present.includes(client)) return;
    const others = this.present.filter((other) => other !== client);
    this.present = present ? [...others, client].sort((a, b) => a - b) : others;
    const bytes = Uint8Array.of(Number(present));
    this.outbox.push({ type: 'store', key: `present/${client}`, bytes });
  }
}
