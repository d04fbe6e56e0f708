import { promisify } from 'node:util';
import { brotliDecompress, gunzip, inflate } from 'node:zlib';
import { HOP_BY_HOP_HEADERS } from '@tokenward/contracts/headers';
import { EgressError, systemCodeOf, tooLarge } from './error.js';
import type { Pace } from './exchange.js';
import type { Reply } from './messages.js';

const MAX_CODINGS = 2;
const MAX_STATUS = 599;

const DECODERS = new Map<string, (body: Buffer, options: { maxOutputLength: number }) => Promise<Buffer>>([
  ['gzip', promisify(gunzip)],
  ['x-gzip', promisify(gunzip)],
  ['deflate', promisify(inflate)],
  ['br', promisify(brotliDecompress)],
]);

/** The reply with its body in clear. One that cannot be decoded is refused, as the echo check could not read it. */
export async function decodeReply(reply: Reply, mostBytes: number, pace?: Pace): Promise<Reply> {
  const codings = listed(reply, 'content-encoding').filter((coding) => coding !== 'identity');
  const onlyChunked = listed(reply, 'transfer-encoding').every((coding) => coding === 'chunked');
  if (reply.status > MAX_STATUS || codings.length > MAX_CODINGS || !onlyChunked) {
    throw new EgressError('bad_reply', true);
  }

  let { body } = reply;
  let headers = reply.headers.filter(([name]) => !HOP_BY_HOP_HEADERS.has(name));
  if (codings.length > 0 && body.length > 0) {
    await pace?.(mostBytes);
    for (const coding of codings.toReversed()) body = await decompress(coding, body, mostBytes);
    headers = headers.filter(([name]) => name !== 'content-encoding' && name !== 'content-length');
  }
  return { status: reply.status, headers, body };
}

async function decompress(coding: string, body: Buffer, mostBytes: number): Promise<Buffer> {
  const decoder = DECODERS.get(coding);
  if (!decoder) throw new EgressError('bad_reply', true);
  try {
    return await decoder(body, { maxOutputLength: mostBytes });
  } catch (error) {
    throw systemCodeOf(error) === 'ERR_BUFFER_TOO_LARGE'
      ? tooLarge(mostBytes)
      : new EgressError('bad_reply', true);
  }
}

function listed(reply: Reply, header: string): string[] {
  return reply.headers
    .flatMap(([name, value]) => (name === header ? value.split(',') : []))
    .map((item) => item.trim().toLowerCase())
    .filter((item) => item !== '');
}
