// QuickJS's own generator would be copied along with the booted memory, and give every attempt the same numbers.
import { host } from './host.js';
import { fromBase64 } from './platform.js';

let pool: Uint8Array = new Uint8Array();
let used = 0;

export function fillRandom<T extends Uint8Array>(bytes: T): T {
  for (let at = 0; at < bytes.length;) {
    if (used === pool.length) [pool, used] = [fromBase64(host('randomBytes', '')), 0];
    const part = pool.subarray(used, used + bytes.length - at);
    bytes.set(part, at);
    at += part.length;
    used += part.length;
  }
  return bytes;
}

const draw = new Uint8Array(8);
const bits = new DataView(draw.buffer);

Math.random = function random() {
  fillRandom(draw);
  return (bits.getUint32(0) * 2 ** 21 + (bits.getUint32(4) >>> 11)) / 2 ** 53;
};
