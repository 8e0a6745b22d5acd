import { indexIn, type Admitted } from '../protocol/admission.js';
import { encodePacket } from '../protocol/codec.js';
import type { Bytes } from '../protocol/crypto.js';
import type { Signed } from '../protocol/generated/wire.js';
import type { Referee } from '../referee/referee.js';
import { emptyFetch, type Fetches } from './catch-up.js';
import type { Outbox, Outcome } from './machine.js';

export const ADMISSIONS_PER_PACKET = 64;
const SOURCES_PER_ROUND = 2;

/** Takes admissions in the roster's order, and asks for those that others are seen to have. */
export class RosterSync {
  /** Those that have known of more members than this node since the last round, and of how many. */
  private readonly ahead = new Map<number, number>();
  private rounds = 0;
  /** The place that was last asked for outside a round. */
  private hurriedFor?: number;

  constructor(
    private readonly referee: Referee,
    private readonly outbox: Outbox,
  ) {}

  heard(peer: number, members: number): void {
    if (members > this.referee.roster.size) this.ahead.set(peer, members);
  }

  /** A second admission for one place is ignored: peers that differ on it can convict nobody by it. */
  take(admissions: readonly Signed[], from: number): Outcome {
    const { referee } = this;
    let outcome: Outcome = 'nothing';
    for (const signed of admissions) {
      const index = indexIn(signed);
      if (index === undefined) return 'malformed';
      if (index > referee.roster.size) this.overtaken(from, index + 1);
      if (index !== referee.roster.size) continue;
      this.outbox.verified(2);
      const member = referee.match.readAdmission(signed);
      if (!member) return 'forged';
      if (!referee.admit(member)) break;
      outcome = 'news';
    }
    return outcome;
  }

  /** An admission has come before an earlier one. Its member is owed envelopes soon, and a newcomer has no rounds yet. */
  private overtaken(peer: number, members: number): void {
    const { size } = this.referee.roster;
    this.heard(peer, members);
    if (this.hurriedFor === size) return;
    this.hurriedFor = size;
    const bytes = encodePacket({ fetch: { ...emptyFetch(), admissions: [size] } });
    this.outbox.push({ type: 'send', to: peer, bytes });
  }

  /** Sources take turns, so those that only claim to know more cannot starve it. */
  round(fetches: Fetches): void {
    const { size } = this.referee.roster;
    const sources = [...this.ahead].flatMap(([peer, members]) => (members > size ? peer : []));
    for (let asked = 0; asked < Math.min(SOURCES_PER_ROUND, sources.length); asked++)
      fetches.ask(sources[this.rounds++ % sources.length], 'admissions', size);
    this.ahead.clear();
  }
}

/** The admissions from place `first` on, as a packet. Undefined if there are none. */
export function admissionsFrom(
  { match, roster }: Referee,
  first: number,
  most = ADMISSIONS_PER_PACKET,
): Bytes | undefined {
  const admissions: Signed[] = [];
  for (let i = Math.max(first, match.founders); i < roster.size && admissions.length < most; i++)
    admissions.push((match.member(i) as Admitted).signed);
  return admissions.length > 0 ? encodePacket({ roster: { admissions } }) : undefined;
}
