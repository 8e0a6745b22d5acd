import { isIPv6 } from 'node:net';
import { networkInterfaces } from 'node:os';

/** No browser opens "every address", so a server on all is named by one that another device can use. */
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
