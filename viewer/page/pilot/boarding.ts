import type { ApiError, Boarding } from '../../api.js';

/** The token is in the link's fragment, which a browser never sends. */
const token = location.hash.slice(1);
const STORED = `boarding/${token}`;

/** The ship that this tab had before it was reloaded. */
export function lastBoarding(): Boarding | undefined {
  return (JSON.parse(sessionStorage.getItem(STORED) ?? 'null') as Boarding | null) ?? undefined;
}

/** Asks for a ship. Throws an Error that says why there is none. */
export async function board(): Promise<Boarding> {
  if (!/^[\w-]+$/.test(token)) throw new Error('use the whole link that the command printed');
  const headers = { authorization: `Bearer ${token}` };
  const response = await fetch('/api/pilots', { method: 'POST', headers });
  const text = await response.text();
  if (!response.ok) throw new Error((JSON.parse(text) as ApiError).error.message);
  sessionStorage.setItem(STORED, text);
  return JSON.parse(text) as Boarding;
}
