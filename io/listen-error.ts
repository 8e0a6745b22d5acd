import { InputError } from './input-error.js';

/** Why a server cannot listen at `ip` and `port`, by the system's error, as advice on the flags that name them. */
export function listenError({ message }: Error, ip: string, port: number): InputError {
  // libp2p keeps only the text of the system's error.
  const [code] = /\bE(ADDRINUSE|ACCES|ADDRNOTAVAIL)\b/.exec(message) ?? [];
  if (code === 'EADDRINUSE' || code === 'EACCES') {
    const why = code === 'EACCES' ? 'is not for this user' : 'is in use';
    return new InputError(
      { source: '--port' },
      `port ${port} ${why}; name another, or 0 for any that is free`,
    );
  }
  return new InputError(
    { source: '--listen' },
    code ? `${ip} is not an address of this machine` : (/listen E.*/.exec(message)?.[0] ?? message),
  );
}
