export type Bytes = Uint8Array<ArrayBuffer>;

/** SHA-256 and Ed25519, passed in so that the core needs nothing from its host. */
export interface Crypto {
  hash(...parts: Uint8Array[]): Bytes;
  /** False, and never an exception, for a malformed key or signature. */
  verify(publicKey: Bytes, message: Bytes, signature: Bytes): boolean;
}

export interface Signer {
  readonly publicKey: Bytes;
  sign(message: Bytes): Bytes;
}

/** Who a peer is, and what it keeps to itself. */
export interface Identity {
  /** Its place on the roster. */
  index: number;
  signer: Signer;
  /** Seeds its tickets and its lots. */
  secret: Bytes;
}

export const HASH_BYTES = 32;
export const NO_BYTES: Bytes = new Uint8Array(0);

/** Whatever is hashed or signed starts with its purpose, so that nothing can serve for another. */
export function purposeTag(purpose: string): Bytes {
  return new TextEncoder().encode(`scrutineer/1/${purpose}\0`);
}

export const TAG = {
  application: purposeTag('application'),
  link: purposeTag('link'),
  match: purposeTag('match'),
  header: purposeTag('header'),
  segment: purposeTag('segment'),
  refereeing: purposeTag('refereeing'),
  updates: purposeTag('updates'),
  subject: purposeTag('subject'),
  checksum: purposeTag('checksum'),
  admission: purposeTag('admission'),
  joining: purposeTag('joining'),
  admitting: purposeTag('admitting'),
  motion: purposeTag('motion'),
  ticket: purposeTag('ticket'),
  node: purposeTag('node'),
  publicSeats: purposeTag('public-seats'),
  hiddenSeats: purposeTag('hidden-seats'),
  coin: purposeTag('coin'),
  plugIn: purposeTag('plug-in'),
  shedding: purposeTag('shedding'),
  update: purposeTag('update'),
  keepers: purposeTag('keepers'),
  stewards: purposeTag('stewards'),
  testimony: purposeTag('testimony'),
};

/** Bytes as a string, which compares far faster. For hashes and headers, not for long input. */
export function keyOf(bytes: Bytes): string {
  return String.fromCharCode.apply(null, bytes as unknown as number[]);
}

/** For what each peer compares of each envelope. `equals` of uint8arrays asks for the length at every byte. */
export function sameBytes(a: Uint8Array, b: Uint8Array): boolean {
  const { length } = a;
  if (length !== b.length) return false;
  for (let i = 0; i < length; i++) if (a[i] !== b[i]) return false;
  return true;
}

export function bytesOf(key: string): Bytes {
  return Uint8Array.from(key, (letter) => letter.charCodeAt(0));
}

/** Little-endian 32-bit words. */
export function words(...values: number[]): Bytes {
  const bytes = new Uint8Array(4 * values.length);
  // No DataView: asking a small array for its buffer moves it off the heap.
  for (let i = 0; i < bytes.length; i++) bytes[i] = values[i >> 2] >>> (8 * (i & 3));
  return bytes;
}

/** Numbers in [0, 1) that anyone who knows `seed` draws alike: its hash with a counter, word by word. */
export function draws(crypto: Crypto, ...seed: Uint8Array[]): () => number {
  let block: Bytes;
  let drawn = 0;
  return () => {
    const offset = (4 * drawn) % HASH_BYTES;
    if (offset === 0) block = crypto.hash(...seed, words(drawn));
    drawn++;
    const word =
      block[offset] |
      (block[offset + 1] << 8) |
      (block[offset + 2] << 16) |
      (block[offset + 3] << 24);
    return (word >>> 0) / 2 ** 32;
  };
}

/** 0 to count − 1, in random order (Fisher–Yates). */
export function shuffled(count: number, random: () => number): number[] {
  const order = Array.from({ length: count }, (_, i) => i);
  for (let i = count - 1; i > 0; i--) {
    const j = Math.floor(random() * (i + 1));
    [order[i], order[j]] = [order[j], order[i]];
  }
  return order;
}
