import pc from 'picocolors';
import type { Colors } from 'picocolors/types.js';

export function colorsFor(stream: NodeJS.WriteStream): Colors {
  // A pipe has no `isTTY`, and picocolors takes undefined to mean "decide for me".
  return pc.createColors(Boolean(stream.isTTY) && pc.isColorSupported);
}

/** Users' text with its control characters spelled out, so that it cannot drive the terminal. */
export function inert(text: string): string {
  return text.replace(
    /[\p{Cc}\p{Bidi_Control}]/gu,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}
