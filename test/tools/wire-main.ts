// Holds net/wire-cost.ts against the kernel's counters. It needs Linux, and a network namespace of its own.
import { subscribe } from 'node:diagnostics_channel';
import { readFileSync } from 'node:fs';
import type { Socket } from 'node:net';
import { openJs } from '../../backends/js/js.js';
import { libp2pNetwork } from '../../net/libp2p/gossipsub-network.js';
import type { Network } from '../../net/network.js';
import { socketBytes, wireBytes } from '../../net/wire-cost.js';
import { participantsOf } from '../../sim/participants/participants.js';
import { play } from '../../sim/play/play.js';
import { parseScenario } from '../../sim/scenario/load.js';

/** Whole epochs, well after the handshakes. */
const WINDOW_MS = [2400, 8400];

const sockets: Socket[] = [];
for (const channel of ['net.client.socket', 'net.server.socket'])
  subscribe(channel, (message) => sockets.push((message as { socket: Socket }).socket));

function ipBytesSent(): number {
  const [names, values] = readFileSync('/proc/self/net/netstat', 'utf8')
    .split('\n')
    .filter((line) => line.startsWith('IpExt'))
    .map((line) => line.split(' '));
  return Number(values[names.indexOf('OutOctets')]);
}

type Totals = Record<'packets' | 'payload' | 'socket' | 'ip', number>;

async function measure(updateRate: number): Promise<object> {
  const keys = { peers: 6, duration: 9, network: { update_rate: updateRate } };
  const participants = await participantsOf(parseScenario(JSON.stringify(keys), 'wire').scenario);
  const totals: Totals[] = [];
  const network: Network = (setup) =>
    libp2pNetwork({
      ...setup,
      progress(atMs) {
        if (!(atMs > WINDOW_MS[totals.length])) return;
        totals.push({
          packets: setup.links.packets.sent,
          payload: setup.links.traffic.byNode.reduce((sum, bytes) => sum + bytes) / 2,
          socket: sockets.reduce((sum, { bytesWritten }) => sum + bytesWritten, 0),
          ip: ipBytesSent(),
        });
      },
    });
  await play(participants, 'peers', { backends: [openJs()], network });
  const [first, last] = totals;
  const each = (key: keyof Totals): number =>
    Math.round((last[key] - first[key]) / (last.packets - first.packets));
  // What the laboratory counts as a packet's traffic includes its length.
  const length = each('payload') - 2;
  return {
    'updates a second': updateRate,
    packet: length,
    'on the socket': each('socket'),
    'in the model': socketBytes(length),
    'with IP': each('ip'),
    'in the model, with IP': wireBytes(length),
  };
}

const rows = [];
for (const updateRate of [0, 5, 20, 40]) rows.push(await measure(updateRate));
console.log('Mean bytes a packet, among 6 peers:');
console.table(rows);
