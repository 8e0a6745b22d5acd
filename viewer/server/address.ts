import { isIPv6 } from 'node:net';
import { networkInterfaces } from 'node:os';

/** A browser cannot open 0.0.0.0 or ::, so those become an address that another device can reach. */
export function urlFor(ip: string, port: number, interfaces = networkInterfaces): string {
  const url = new URL(`http://${isIPv6(ip) ? `[${ip}]` : ip}:${port}/`);
  if (url.hostname === '0.0.0.0' || url.hostname === '[::]') {
    const outward = Object.values(interfaces())
      .flat()
      .find((one) => one?.family === 'IPv4' && !one.internal);
    url.hostname = outward?.address ?? '127.0.0.1';
  }
  return url.href;
}
