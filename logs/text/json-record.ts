// One line of JSON, and the values in it by their paths.
const MAX_DEPTH = 6;
export const MAX_KEYS = 500;
/** Nanosecond stamps and 64-bit ids, which `JSON.parse` would round. */
const HAS_LONG_INTEGER = /[:,[]\s*-?\d{16}/;
/** Strings are matched too, so that digits inside them are stepped over. */
const STRING_OR_LONG_INTEGER =
  /"[^"\\]*(?:\\.[^"\\]*)*"?|(?<![\w.+-])(-?\d{16,})(?:\.0+)?(?=\s*[,}\]])/g;

export function parseRecord(line: string): object | undefined {
  try {
    const exact = HAS_LONG_INTEGER.test(line)
      ? line.replace(STRING_OR_LONG_INTEGER, (token, digits?: string) =>
          digits ? `"${digits}"` : token,
        )
      : line;
    const value: unknown = JSON.parse(exact.trim());
    return typeof value === 'object' && value !== null && !Array.isArray(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

export function collectPaths(
  value: unknown,
  path: string[],
  name: string,
  paths: Map<string, string[]>,
): void {
  if (value === null || paths.size >= MAX_KEYS) return;
  if (typeof value !== 'object') return void paths.set(name, path);
  if (path.length >= MAX_DEPTH) return;
  const isVector = Array.isArray(value) && value.length <= 3;
  for (const [key, inner] of Object.entries(value)) {
    const part = isVector ? 'xyz'[Number(key)] : key;
    collectPaths(inner, [...path, key], name ? `${name}.${part}` : part, paths);
  }
}

/** Undefined for a key that is missing, and null where the path meets what is not an object. */
export function valueAt(record: object, path: string[]): unknown {
  let value: unknown = record;
  for (const key of path) {
    if (value === undefined) break;
    if (typeof value !== 'object' || value === null) return null;
    value = (value as Record<string, unknown>)[key];
  }
  return value;
}

/** Empty for a key that is missing. */
export function cellAt(record: object, path: string[]): string {
  const value = valueAt(record, path);
  if (typeof value === 'string') return value;
  return typeof value === 'number' ? String(value) : (JSON.stringify(value) ?? '');
}
