// QuickJS's own generator would be copied along with the booted memory, and give every attempt the same numbers.
import { host } from './host.js';
import { fromBase64 } from './platform.js';

let bits = new DataView<ArrayBufferLike>(new ArrayBuffer(0));
let used = 0;

Math.random = function random() {
  if (used === bits.byteLength) [bits, used] = [new DataView(fromBase64(host('randomBytes', '')).buffer), 0];
  used += 8;
  return (bits.getUint32(used - 8) * 2 ** 21 + (bits.getUint32(used - 4) >>> 11)) / 2 ** 53;
};
