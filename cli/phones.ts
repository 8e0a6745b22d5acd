// Getting a link from the terminal to a phone.
import QRCode from 'qrcode';
import { colorsFor } from '../report/terminal.js';
import type { Terminal } from './terminal.js';

export const ONLY_HERE =
  'Only this machine can open that. For phones on its network, add --listen 0.0.0.0';

export function isLocal(url: string): boolean {
  return /^(127\.|\[::1\])/.test(new URL(url).hostname);
}

export function qrCodeOf(link: string, { stderr }: Terminal): Promise<string> {
  return colorsFor(stderr).isColorSupported
    ? QRCode.toString(link, { type: 'terminal', small: true })
    : QRCode.toString(link, { type: 'utf8', margin: 2 });
}
