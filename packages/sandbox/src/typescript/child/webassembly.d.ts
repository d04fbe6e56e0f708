// TypeScript declares WebAssembly only with the DOM, and Node's types leave it out.
declare namespace WebAssembly {
  type Module = object;
  const Module: new (bytes: Uint8Array) => Module;

  interface Memory {
    readonly buffer: ArrayBuffer;
    grow(pages: number): number;
  }
}
