import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';

/** Undefined where there is none. */
export const CHROMIUM = (process.env.PATH ?? '')
  .split(delimiter)
  .flatMap((folder) => ['chromium', 'chromium-browser'].map((name) => join(folder, name)))
  .find((path) => existsSync(path));

/** Flags with which it draws alike with a GPU and without. */
export const SOFTWARE_WEBGL = [
  '--use-angle=swiftshader',
  '--enable-unsafe-swiftshader',
  '--disable-quic',
];

/** Flags with which its pages reach each other by WebRTC on loopback. They also need `WEBRTC_PERMISSIONS`. */
export const LOOPBACK_WEBRTC = [
  '--allow-loopback-in-peer-connection',
  '--disable-features=WebRtcHideLocalIpsWithMdns',
];
/** Without them a page is offered only the interface of the default route. */
export const WEBRTC_PERMISSIONS = ['camera', 'microphone'];
