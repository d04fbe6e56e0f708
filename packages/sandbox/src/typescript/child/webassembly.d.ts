// TypeScript declares WebAssembly only with the DOM, and Node's types leave it out.
declare namespace WebAssembly {
  class Module {
    constructor(bytes: Uint8Array);
  }

  interface Memory {
    readonly buffer: ArrayBuffer;
  }
}
