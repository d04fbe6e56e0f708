const HEADER_BYTES = 8;
const EXPORT_SECTION = 7;

/** A WebAssembly binary with only some of its exports. It is meant for our own, valid binary. */
export function trimExports(binary: Buffer, keep: RegExp): Buffer {
  let at = HEADER_BYTES;

  function readNumber(): number {
    const byte = binary.readUInt8(at++);
    return byte < 0x80 ? byte : byte - 0x80 + 0x80 * readNumber();
  }

  function readSized(): Buffer {
    const size = readNumber();
    return binary.subarray(at, (at += size));
  }

  while (binary.readUInt8(at++) !== EXPORT_SECTION) readSized();
  const before = binary.subarray(0, at);
  readNumber();
  const kept = [];
  for (let left = readNumber(); left > 0; left--) {
    const start = at;
    const name = readSized().toString();
    // Its kind, then its index.
    readNumber();
    readNumber();
    if (keep.test(name)) kept.push(binary.subarray(start, at));
  }
  const section = Buffer.concat([writeNumber(kept.length), ...kept]);
  return Buffer.concat([before, writeNumber(section.length), section, binary.subarray(at)]);
}

function writeNumber(value: number): Buffer {
  if (value < 0x80) return Buffer.of(value);
  return Buffer.concat([Buffer.of(0x80 + (value % 0x80)), writeNumber(value >> 7)]);
}
