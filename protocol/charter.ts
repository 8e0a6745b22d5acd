// A match's rules and roster: whole, as peers hold them, or in the part that a proof needs.
import { equals } from 'uint8arrays/equals';
import { tryDecode } from './codec.js';
import { TAG, words, type Bytes, type Crypto } from './crypto.js';
import * as wire from './generated/wire.js';
import { LIMITS, ProtocolError, within } from './limits.js';
import { MerkleTree, rootFrom } from './merkle.js';
import { endlessTicks, isOpen } from './schedule.js';

/** Versions 1 to 6 are those of release 0.1.0, whose proofs have a reader of their own. */
const VERSION = 7;

export interface Member extends wire.Member {
  /** The hash of its place on the roster. Its signatures cover this. */
  admission: Bytes;
  firstEpoch: number;
}

export interface Charter {
  /** The match id. */
  readonly id: Bytes;
  readonly rules: wire.Rules;
  readonly peers: number;
  /** Throws a ProtocolError for a member that an excerpt leaves out. */
  member(index: number): Member;
  /** The rules, and these members with their Merkle paths, as a CharterExcerpt. */
  excerpt(members: Iterable<number>): Bytes;
}

export function encodeCharter(rules: wire.Rules, members: readonly wire.Member[]): Bytes {
  return wire.Charter.encode({
    version: VERSION,
    rules: wire.Rules.encode(rules),
    members: members.map((member) => wire.Member.encode(member)),
  });
}

/** Throws a ProtocolError. */
export function readCharter(crypto: Crypto, bytes: Bytes): Charter {
  const { rules, members: encoded } = readVersioned(wire.Charter, bytes);
  within('number of peers', encoded.length, 1, LIMITS.peers);
  const members = encoded.map((member, index) => readMember(crypto, index, member));
  const leaves = members.map(({ admission }) => admission);
  const tree = new MerkleTree(crypto, leaves);
  return charterOf(
    crypto,
    { rules, peers: members.length, root: tree.root },
    (index) => members[index],
    (index) => ({ index, member: encoded[index], path: tree.pathOf(index) }),
  );
}

/** Throws a ProtocolError. */
export function readExcerpt(crypto: Crypto, bytes: Bytes): Charter {
  const excerpt = readVersioned(wire.CharterExcerpt, bytes);
  const { peers, root } = excerpt;
  within('number of peers', peers, 1, LIMITS.peers);
  const held = new Map<number, [Member, wire.Membership]>();
  for (const membership of excerpt.members) {
    const { index, path } = membership;
    const member = readMember(crypto, index, membership.member);
    const reached = index < peers && rootFrom(crypto, member.admission, index, peers, path);
    if (!reached || !equals(reached, root))
      throw new ProtocolError(`member ${index} is not on the charter's roster`);
    held.set(index, [member, membership]);
  }
  const entry = (index: number): [Member, wire.Membership] => {
    if (held.has(index)) return held.get(index)!;
    throw new ProtocolError(`the charter's member ${index} is needed, and is left out`);
  };
  return charterOf(
    crypto,
    excerpt,
    (index) => entry(index)[0],
    (index) => entry(index)[1],
  );
}

/** `charter`, and the members that have been asked of it so far. */
export function watchMembers(charter: Charter): { watched: Charter; asked: ReadonlySet<number> } {
  const asked = new Set<number>();
  const member = (index: number): Member => {
    asked.add(index);
    return charter.member(index);
  };
  return { watched: { ...charter, member }, asked };
}

function charterOf(
  crypto: Crypto,
  { rules, peers, root }: Pick<wire.CharterExcerpt, 'rules' | 'peers' | 'root'>,
  member: Charter['member'],
  membership: (index: number) => wire.Membership,
): Charter {
  const excerpt: Charter['excerpt'] = (indices) => {
    const members = [...new Set(indices)].sort((a, b) => a - b).map(membership);
    return wire.CharterExcerpt.encode({ version: VERSION, rules, peers, root, members });
  };
  const id = crypto.hash(TAG.match, excerpt([]));
  return { id, rules: readRules(rules, peers), peers, member, excerpt };
}

function readVersioned<T extends { version: number }>(
  type: { decode(bytes: Bytes): T },
  bytes: Bytes,
): T {
  const decoded = tryDecode(type, bytes);
  if (!decoded) throw new ProtocolError('the charter is malformed');
  if (decoded.version === VERSION) return decoded;
  throw new ProtocolError(
    `the charter has version ${decoded.version}; this program plays by version ${VERSION}`,
  );
}

function readMember(crypto: Crypto, index: number, bytes: Bytes): Member {
  const member = tryDecode(wire.Member, bytes);
  if (!member) throw new ProtocolError(`the charter's member ${index} is malformed`);
  return { admission: crypto.hash(TAG.admission, words(index), bytes), firstEpoch: 0, ...member };
}

function readRules(bytes: Bytes, peers: number): wire.Rules {
  const rules = tryDecode(wire.Rules, bytes);
  if (!rules?.game) throw new ProtocolError("the charter's rules are malformed");
  within('tick rate', rules.tickRate, 1, LIMITS.epochTicks);
  within('epoch, in ticks,', rules.epochTicks, 1, LIMITS.epochTicks);
  const open = isOpen(rules);
  if (open) within('number of founders', peers, 1, LIMITS.members);
  const mostTicks = open ? endlessTicks(rules) : LIMITS.epochs * rules.epochTicks;
  within('duration, in ticks,', rules.ticks, 1, mostTicks);
  within('number of seats', rules.seats, 1, Math.min(open ? Infinity : peers - 1, LIMITS.seats));
  within('number of hidden seats', rules.hiddenSeats, 0, LIMITS.hiddenSeats);
  within('update rate', rules.updateRate, 0, rules.tickRate);
  within('sample rate', rules.sampleRate, 0, 1);
  if (rules.sectors && rules.majority)
    throw new ProtocolError(
      "the charter has sectors, across which a majority's word cannot travel",
    );
  if (open && (rules.majority || rules.nearSeats))
    throw new ProtocolError(
      'the charter has an admitter, and a majority and near seats each need a fixed roster',
    );
  return rules;
}
