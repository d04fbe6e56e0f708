/** Libraries tell a `URL` or a `FormData` by `Object.prototype.toString`. */
export function tagged<T extends Record<string, { prototype: object }>>(classes: T): T {
  for (const [value, { prototype }] of Object.entries(classes))
    Object.defineProperty(prototype, Symbol.toStringTag, { value, configurable: true });
  return classes;
}
