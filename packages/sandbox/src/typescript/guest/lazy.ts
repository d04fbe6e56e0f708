/** Globals that cost time to set up, and are made at their first use. */
export function addLazyGlobals(names: string[], load: () => object): void {
  for (const name of names) {
    const set = (value: unknown) =>
      Object.defineProperty(globalThis, name, { value, writable: true, configurable: true });
    const get = (): unknown => Reflect.get(set(Reflect.get(load(), name)), name);
    Object.defineProperty(globalThis, name, { get, set, configurable: true });
  }
}
