const KEPT = 16;

/** What was last worked out for a few objects. A peer keeps many segments, and reads few at a time. */
export class Recent {
  private readonly values = new Map<object, unknown>();

  of<T>(key: object, make: () => T): T {
    const { values } = this;
    if (!values.has(key)) {
      const value = make();
      if (values.size === KEPT) values.delete(values.keys().next().value!);
      values.set(key, value);
    }
    return values.get(key) as T;
  }
}
