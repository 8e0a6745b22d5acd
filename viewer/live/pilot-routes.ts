import { Hono, type Context } from 'hono';
import { z } from 'zod';
import type { Controls } from '../api.js';
import { parseJson, HttpError } from '../server/refusal.js';
import type { Client, Connect } from '../server/stream.js';
import type { PilotSeats } from './pilot-seats.js';

const stick = z.number().min(-1).max(1);
const controls = z
  .strictObject({ right: stick, forward: stick, up: stick, turn: stick, cheat: z.boolean() })
  .partial();

export function pilotRoutes(pilotSeats: PilotSeats): Hono {
  return new Hono()
    .post('/api/pilots', (c) => c.json(pilotSeats.board(bearerOf(c))))
    .post('/api/controls', async (c) => {
      const body = parseJson((await c.req.text()) || '{}');
      const key = bearerOf(c);
      pilotSeats.check(key);
      return c.json(pilotSeats.steer(key, controlsIn(body)));
    })
    .post('/api/leave', (c) => {
      const key = bearerOf(c);
      pilotSeats.check(key);
      pilotSeats.leave(key);
      return c.json({});
    });
}

/** A socket with a ship's key steers that ship. */
export function pilotSockets(pilotSeats: PilotSeats): Connect {
  // A socket that was dropped may be found dead only after its successor has taken over.
  const newest = new Map<string, Client>();
  // A hidden tab sends nothing, and would never hear that its ship has gone.
  pilotSeats.onRevoked = (key, { json }) => newest.get(key)?.send({ type: 'error', ...json });
  return (client) => {
    const key = client.query.get('key');
    if (key === null) return undefined;
    pilotSeats.check(key);
    newest.set(key, client);
    return {
      receive: (message) => client.send(pilotSeats.steer(key, controlsIn(message))),
      end() {
        if (newest.get(key) !== client) return;
        newest.delete(key);
        pilotSeats.leave(key);
      },
    };
  };
}

function bearerOf(c: Context): string {
  const bearer = /^Bearer (\S+)$/i.exec(c.req.header('authorization') ?? '')?.[1];
  if (bearer) return bearer;
  throw new HttpError(401, 'no-token', 'send the header "Authorization: Bearer TOKEN"', {
    'www-authenticate': 'Bearer',
  });
}

function controlsIn(body: unknown): Controls {
  const { data } = controls.safeParse(body);
  if (data) return data;
  throw new HttpError(
    400,
    'bad-request',
    'controls are an object with any of right, forward, up and turn, from -1 to 1, and cheat, true or false',
  );
}
