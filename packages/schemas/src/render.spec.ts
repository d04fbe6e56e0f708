import { describe, expect, it } from '@jest/globals';
import type { Contract, MessageParam, MessageRef } from '@tokenward/contracts';
import fc from 'fast-check';
import { buildMessages, type Language, sha256 } from './index.js';
import { renderMessage } from './render.js';

const msgid = 'Delete {it}?';

function render(
  kind: MessageParam['kind'],
  params: MessageRef['params'],
  language: Language = 'en',
  bound = 80,
  message = sha256(msgid),
) {
  const messages = buildMessages(
    undefined,
    [],
    [{ msgid, max_length: 80, params: [{ name: 'it', kind, max_length: 12 }] }],
  );
  const contract: Contract = { version: 1, actions: [], messages };
  const rendered = renderMessage(
    contract,
    { de: { [msgid]: '{it} löschen?' } },
    { message, params },
    language,
    bound,
  );
  return rendered.ok ? rendered.value : undefined;
}

describe('renderMessage', () => {
  it('uses the translation, and English where there is none', () => {
    expect(render('domain', { it: 'a.com' }, 'de')).toBe('a.com löschen?');
    expect(render('domain', { it: 'a.com' }, 'ja')).toBe('Delete a.com?');
  });

  it.each<[MessageParam['kind'], string | number, (string | number)[]]>([
    ['integer', 12, ['12', -1, 1.5, 10 ** 12]],
    ['domain', 'a.com', ['com', '_a.com', 'toolongname.com', 1]],
    ['dns_name', '_dmarc', ['a..b', '']],
    ['identifier', 'A1:b_c', ['-a', 'a b', 'a\n']],
  ])('holds a %s to its form and bound', (kind, good, bad) => {
    expect(render(kind, { it: good })).toBe(`Delete ${good}?`);
    expect(bad.map((it) => render(kind, { it }))).toEqual(bad.map(() => undefined));
  });

  it('refuses missing or extra parameters, too small a field and an unknown message', () => {
    expect(render('integer', {})).toBeUndefined();
    expect(render('integer', { it: 1, more: 2 })).toBeUndefined();
    expect(render('integer', { it: 1 }, 'en', 79)).toBeUndefined();
    expect(render('integer', { it: 1 }, 'en', 80, sha256('Other'))).toBeUndefined();
  });

  it('never lets a parameter carry prose', () => {
    fc.assert(
      fc.property(
        fc.constantFrom('domain', 'dns_name', 'identifier'),
        fc.string({ maxLength: 6 }),
        (kind, it) => {
          const rendered = render(kind, { it });
          return rendered === undefined || /^Delete [\w.:-]+\?$/.test(rendered);
        },
      ),
      { seed: 1, numRuns: 1000 },
    );
  });
});
