/** The few parts of PostgreSQL's wire protocol (version 3) that sharing one session requires. */

const code = (letter: string) => letter.charCodeAt(0);

export const FromClient = {
  bind: code('B'),
  close: code('C'),
  describe: code('D'),
  flush: code('H'),
  parse: code('P'),
  query: code('Q'),
  sync: code('S'),
  terminate: code('X'),
};

export const FromServer = {
  authentication: code('R'),
  dataRow: code('D'),
  error: code('E'),
  readyForQuery: code('Z'),
};

/** A type byte, then a length that counts itself. */
export const HEADER_BYTES = 5;
/** ReadyForQuery's status outside a transaction. */
export const IDLE = code('I');
/** Tells a prepared statement from a portal, in Describe and Close. */
export const STATEMENT = code('S');

export function message(type: number, ...parts: (Uint8Array | string)[]): Buffer {
  const bytes = Buffer.concat([Buffer.alloc(HEADER_BYTES), ...parts.map((part) => Buffer.from(part))]);
  bytes[0] = type;
  bytes.writeUInt32BE(bytes.length - 1, 1);
  return bytes;
}

/** An error after which the server hangs up. */
export function fatalError(sqlState: string, text: string): Buffer {
  return message(FromServer.error, `SFATAL\0VFATAL\0C${sqlState}\0M${text}\0\0`);
}

export function readError(bytes: Buffer): { fatal: boolean; text: string } {
  const fields = bytes.toString('utf8', HEADER_BYTES).split('\0');
  const field = (letter: string) => fields.find((text) => text.startsWith(letter))?.slice(1) ?? '';
  return { fatal: field('V') !== 'ERROR', text: field('M') };
}

/** The value in a row of one column. It follows the number of columns and its own length. */
export function onlyColumn(row: Buffer): string {
  return row.toString('utf8', HEADER_BYTES + 2 + 4);
}

/** Cuts a stream into messages, however its chunks fall. A client's first message has no type byte. */
export class MessageReader {
  #chunks: Buffer[] = [];
  #size = 0;
  #needed = 0;
  #typeBytes: number;

  constructor(side: 'client' | 'server') {
    this.#typeBytes = side === 'client' ? 0 : 1;
  }

  read(chunk: Buffer): Buffer[] {
    this.#chunks.push(chunk);
    this.#size += chunk.length;
    if (this.#size < this.#needed) return [];

    let rest = this.#chunks.length === 1 ? chunk : Buffer.concat(this.#chunks);
    const messages: Buffer[] = [];
    while (rest.length >= (this.#needed = this.#typeBytes + 4)) {
      const length = rest.readInt32BE(this.#typeBytes);
      if (length < 4) throw new RangeError(`A message cannot be ${length} bytes long.`);
      this.#needed = this.#typeBytes + length;
      if (rest.length < this.#needed) break;
      messages.push(rest.subarray(0, this.#needed));
      rest = rest.subarray(this.#needed);
      this.#typeBytes = 1;
    }
    this.#chunks = rest.length > 0 ? [rest] : [];
    this.#size = rest.length;
    return messages;
  }
}

/** Gives the message with `rename` applied to the prepared statement it names, if it names one. */
export function renameStatement(bytes: Buffer, rename: (name: string) => string): Buffer {
  const type = bytes.readUInt8(0);
  let start: number;
  if (type === FromClient.parse) start = HEADER_BYTES;
  else if (type === FromClient.bind) start = bytes.indexOf(0, HEADER_BYTES) + 1;
  else if ((type === FromClient.describe || type === FromClient.close) && bytes[HEADER_BYTES] === STATEMENT)
    start = HEADER_BYTES + 1;
  else return bytes;

  const end = bytes.indexOf(0, start);
  if (start < HEADER_BYTES || end <= start) return bytes;
  const name = rename(bytes.toString('utf8', start, end));
  return message(type, bytes.subarray(HEADER_BYTES, start), name, bytes.subarray(end));
}
