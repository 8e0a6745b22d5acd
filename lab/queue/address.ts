// The URL that `--queue` takes. Only this file reads it, so that no other error can quote it.
import type { RedisOptions } from 'ioredis';
import { InputError } from '../../io/input-error.js';

export interface RedisAddress {
  options: Pick<RedisOptions, 'host' | 'port' | 'db' | 'username' | 'password' | 'tls'>;
  /** The URL without the user name and the password. */
  server: string;
  /** The URL with the word PASSWORD in place of the password. */
  template: string;
}

/** Throws an InputError, which repeats no part of `text`. */
export function readRedisAddress(text: string): RedisAddress {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (!url?.hostname || !['redis:', 'rediss:'].includes(url.protocol))
    throw refusal('this is not the address of a Redis server');
  // A password with a bare / ? or # ends the host early, and its start would be shown as the host.
  if (!/^(\/\d{0,9})?$/.test(url.pathname) || /[?#]/.test(text))
    throw refusal('only a database number may follow the host and the port');

  const [username, password] = [url.username, url.password].map(decoded);
  const db = Number(url.pathname.slice(1));
  const place = url.host + (db > 0 ? `/${db}` : '');
  const login = url.username + (password ? ':PASSWORD' : '');
  return {
    options: {
      host: url.hostname.replace(/^\[|\]$/g, ''),
      port: Number(url.port || 6379),
      db,
      username,
      password,
      tls: url.protocol === 'rediss:' ? {} : undefined,
    },
    server: `${url.protocol}//${place}`,
    template: `${url.protocol}//${login && `${login}@`}${place}`,
  };
}

function decoded(part: string): string {
  try {
    return decodeURIComponent(part);
  } catch {
    throw new InputError(
      { source: '--queue' },
      'its password is not percent-encoded; write a % in it as %25',
    );
  }
}

function refusal(problem: string): InputError {
  return new InputError(
    { source: '--queue' },
    `${problem}; write it as in redis://127.0.0.1:6379 or redis://USER:PASSWORD@HOST:PORT/DATABASE, with a / ? or # in a password as %2F, %3F or %23`,
  );
}
