// The one form of multiaddr that nodes use: an IP address, a TCP port and a peer id. No name is resolved.
import { isIP } from 'node:net';

export const LOOPBACK = '127.0.0.1';

export interface Endpoint {
  ip: string;
  port: number;
  peerId: string;
}

export function tcpAddress(ip: string, port = 0): string {
  return `/ip${isIP(ip)}/${ip}/tcp/${port}`;
}

/** Undefined for an address of any other form. */
export function endpointOf(address: string): Endpoint | undefined {
  const [, version, ip, port, peerId] =
    /^\/ip([46])\/([\da-f.:]+)\/tcp\/(\d{1,5})\/p2p\/(12D3Koo[1-9A-HJ-NP-Za-km-z]{45})$/.exec(
      address,
    ) ?? [];
  const valid = ip && isIP(ip) === Number(version) && Number(port) < 2 ** 16;
  return valid ? { ip, port: Number(port), peerId } : undefined;
}

export function isLoopback(ip: string): boolean {
  return ip.startsWith('127.') || ip === '::1';
}
