/** The protocol's bounds. docs/running.md explains each. */
export const LIMITS = {
  peers: 100_000,
  /** Of an open match, over its whole life. A newcomer's welcome holds every admission. */
  members: 16_384,
  seats: 128,
  hiddenSeats: 64,
  regions: 128,
  keepers: 128,
  witnesses: 256,
  epochTicks: 1024,
  epochs: 100_000,
  /** The most players that one segment can cite. */
  citations: 32,
  /** The oldest that they may be, in epochs. */
  citationLag: 8,
  packetBytes: 512 * 1024,
  /** Under half a packet, so that any two envelopes fit in a proof. */
  envelopeBytes: 200 * 1024,
  /** A proof has room for one, beside its segment and a referee's envelope. */
  snapshotBytes: 220 * 1024,
  /** Envelopes and audits are kept for this many epochs or seconds, whichever is longer. */
  retention: 120,
  /** With sectors, only keepers need that much. Others keep an unchained envelope for this many epochs or seconds. */
  unchained: 6,
  /** A vote is on a segment at most this many epochs older than its own header. */
  voteAge: 6,
  /** A hole in a chain is old once it has been open for this many epochs or seconds. */
  oldHole: 2,
  /** A header is quoted in citations and proofs, so a padded one must not be able to swell them. */
  headerBytes: 192,
  /** With sectors, an update waits this many epochs or seconds for its segment. */
  updatesKept: 8,
} as const;

/** Bytes that are not what the protocol says they must be. */
export class ProtocolError extends Error {
  override name = 'ProtocolError';
}

export function within(name: string, value: number, min: number, max: number): void {
  if (value >= min && value <= max) return;
  throw new ProtocolError(`the charter's ${name} is ${value}; it must be from ${min} to ${max}`);
}
