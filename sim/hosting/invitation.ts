// The address that a host prints: where it listens, its key, and a secret that admits whoever has it.
import { randomBytes, timingSafeEqual } from 'node:crypto';
import { systemCrypto } from '../../net/crypto.js';
import { endpointOf } from '../../net/libp2p/address.js';
import { InputError } from '../../io/input-error.js';

const MARK = '/invitation/';

export function newInvitation(): string {
  return randomBytes(16).toString('hex');
}

export function sameInvitation(given: string, own: string): boolean {
  const hash = (text: string): Uint8Array => systemCrypto.hash(Buffer.from(text));
  return timingSafeEqual(hash(given), hash(own));
}

export function invitingAddress(host: string, invitation: string): string {
  return host + MARK + invitation;
}

/** Throws an InputError, which never repeats the secret. */
export function readAddress(text: string): { host: string; ip: string; invitation: string } {
  const [host, invitation] = text
    .trim()
    .replace(/\/invitation$/, '')
    .split(MARK);
  const endpoint = endpointOf(host);
  const advice = `paste all that \`scrutineer host\` printed, as in /ip4/IP/tcp/PORT/p2p/ID${MARK}SECRET`;
  if (!endpoint)
    throw new InputError(
      { source: 'address' },
      `this is no host's address with its invitation; ${advice}`,
    );
  if (!invitation) throw new InputError({ source: 'address' }, `it has no invitation; ${advice}`);
  return { host, ip: endpoint.ip, invitation };
}
