import type { Architecture } from '../sim/baselines/architectures.js';

export const ARCHITECTURE_LABELS: Record<Architecture, string> = {
  peers: 'Peers',
  central: 'Central server',
  'trusted-referee': 'Trusted referee',
  authoritative: 'Authoritative',
};
