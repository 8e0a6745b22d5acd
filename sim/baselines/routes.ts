// The way between a server and its clients: direct, or through proxies that copy packets out.
import type { Effect, Machine } from '../../peer/machine.js';
import { tryDecode } from '../../protocol/codec.js';
import type { Bytes } from '../../protocol/crypto.js';
import { Forward } from './generated/messages.js';

/** A client's only connection is to its `gateway`, the server or a proxy, so all goes that way. */
export function viaServer(machine: Machine, server: number, gateway: number): Machine {
  return {
    handle(event, nowMs) {
      const broadcast = new Set<Bytes>();
      const received = event.type === 'packet' ? { ...event, from: server } : event;
      return machine.handle(received, nowMs).flatMap((effect): Effect[] => {
        if (effect.type !== 'publish' && effect.type !== 'send') return [effect];
        // The same packet for several peers is one packet for the server.
        if (broadcast.has(effect.bytes)) return [];
        broadcast.add(effect.bytes);
        return [{ type: 'send', to: gateway, bytes: effect.bytes }];
      });
    },
  };
}

/** The server, sending each packet once to each proxy, with the list of clients that it is for. */
export function behindProxies(server: Machine, gateways: readonly number[]): Machine {
  return {
    handle(event, nowMs) {
      if (event.type === 'packet') {
        const forwarded = unwrap(event.bytes);
        if (!forwarded) return [];
        event = { ...event, from: forwarded.clients[0], bytes: forwarded.packet };
      }
      const effects: Effect[] = [];
      const recipients = new Map<Bytes, Map<number, number[]>>();
      for (const effect of server.handle(event, nowMs)) {
        if (effect.type !== 'send') {
          effects.push(effect);
          continue;
        }
        const byProxy = recipients.get(effect.bytes) ?? new Map<number, number[]>();
        const proxy = gateways[effect.to];
        if (!byProxy.get(proxy)?.push(effect.to)) byProxy.set(proxy, [effect.to]);
        recipients.set(effect.bytes, byProxy);
      }
      for (const [packet, byProxy] of recipients) {
        for (const [to, clients] of byProxy)
          effects.push({ type: 'send', to, bytes: wrap(clients, packet) });
      }
      return effects;
    },
  };
}

/** A proxy checks nothing and keeps nothing. */
export function proxyFor(server: number): Machine {
  return {
    handle(event) {
      if (event.type !== 'packet') return [{ type: 'done' }];
      if (event.from !== server)
        return [{ type: 'send', to: server, bytes: wrap([event.from], event.bytes) }];
      const forwarded = unwrap(event.bytes);
      return forwarded?.clients.map((to) => ({ type: 'send', to, bytes: forwarded.packet })) ?? [];
    },
  };
}

function wrap(clients: number[], packet: Bytes): Bytes {
  return new Uint8Array(Forward.encode({ clients, packet }));
}

function unwrap(bytes: Bytes): Forward | undefined {
  return tryDecode(Forward, bytes);
}
