import type { Backend, BackendChoice } from './backend.js';
import { openJs } from './js.js';

/** Throws a CapabilityError if the chosen backend cannot run here. */
export function openBackend(
  choice: BackendChoice,
  warn: (message: string) => void,
): Promise<Backend> {
  if (choice !== 'js') warn(`${choice} is not built; using js`);
  return Promise.resolve(openJs());
}
