import { describe, expect, it } from '@jest/globals';
import fc from 'fast-check';
import { FromClient, message, MessageReader, renameStatement } from './wire.js';

describe('MessageReader', () => {
  it('finds the same messages however the stream is cut', () => {
    const messages = fc.array(
      fc.tuple(fc.nat(255), fc.uint8Array()).map(([type, body]) => message(type, body)),
    );
    const property = fc.property(messages, fc.integer({ min: 1, max: 40 }), (rest, size) => {
      const sent = [message(0, 'start-up').subarray(1), ...rest];
      const stream = Buffer.concat(sent);
      const reader = new MessageReader('client');
      const found: Buffer[] = [];
      for (let at = 0; at < stream.length; at += size)
        found.push(...reader.read(stream.subarray(at, at + size)));
      expect(found).toEqual(sent);
    });
    fc.assert(property, { seed: 1 });
  });

  it('refuses a length that cannot hold itself', () => {
    expect(() => new MessageReader('client').read(Buffer.alloc(4))).toThrow('0 bytes');
  });
});

describe('renameStatement', () => {
  it.each([
    [FromClient.parse, 'a\0SELECT 1\0', '[a]\0SELECT 1\0'],
    [FromClient.parse, '\0SELECT 1\0', '\0SELECT 1\0'],
    [FromClient.bind, 'portal\0a\0rest', 'portal\0[a]\0rest'],
    [FromClient.describe, 'Sa\0', 'S[a]\0'],
    [FromClient.close, 'Pportal\0', 'Pportal\0'],
    [FromClient.query, 'SELECT 1\0', 'SELECT 1\0'],
  ])('renames named statements and nothing else (%#)', (type, before, after) => {
    expect(renameStatement(message(type, before), (name) => `[${name}]`)).toEqual(message(type, after));
  });
});
