// JSON, extended with byte arrays and numbers that are not finite.

export function toJson(value: unknown): Uint8Array {
  const text = JSON.stringify(value, function (this: Record<string, unknown>, key, plain: unknown) {
    // A Buffer has turned itself into an object by now.
    const own = this[key];
    if (own instanceof Uint8Array) return { $bytes: Buffer.from(own).toString('base64') };
    return typeof own === 'number' && !Number.isFinite(own) ? { $number: String(own) } : plain;
  });
  return Buffer.from(text);
}

/** Throws if it is not JSON. */
export function fromJson(bytes: Uint8Array): unknown {
  return JSON.parse(new TextDecoder().decode(bytes), (_, value: unknown) => {
    if (typeof value !== 'object' || value === null) return value;
    if ('$bytes' in value && typeof value.$bytes === 'string')
      return new Uint8Array(Buffer.from(value.$bytes, 'base64'));
    return '$number' in value ? Number(value.$number) : value;
  });
}
