import { describe, expect, it } from '@jest/globals';
import { type Checked, type Format, normalized } from '@tokenward/contracts';
import fc from 'fast-check';
import { admit, buildMessages, legible, readManifest, sha256 } from './index.js';
import { renderMessage } from './render.js';
import { publicTextProblem } from './text.js';

const SCOTLAND = '🏴\u{E0067}\u{E0062}\u{E0073}\u{E0063}\u{E0074}\u{E007F}';
const SPELLED = [
  'Cafe\u0301',
  '👩\u200D🎨',
  '👩🏽\u200D🎨',
  '🏳\uFE0F\u200D🌈',
  SCOTLAND,
  'می\u200Cروم',
  'क्\u200Dष',
];

const TOML = `[shimpz]
spec = 2
id = "zones"
version = "1.0.0"
name = "Zones"
summary = "Reads zones."
description = "Reads them all."
creators = ["@tokenward"]
github = "https://github.com/example/zones"
genesis = "Guidance."

[network]
allowed_hosts = ["api.example.com"]

[stored_inputs.key]
kind = "password"
label = "Key"
description = "From the dashboard."
host = "api.example.com"
header = "X-Key"
`;
const NOTHING = { type: 'object', properties: {}, required: [], additionalProperties: false };

const manifestOf = (toml: string | Buffer) =>
  readManifest(new Map([['shimpz.toml', Buffer.from(toml)]]), new Map());
const said = (checked: Checked<unknown>) =>
  checked.ok ? [] : checked.diagnostics.map(({ line, message }) => `${line}: ${message}`);

function admitted(format: Format, word: string, locale: string | Buffer) {
  const toml = TOML.replace('spec = 2', `spec = ${format}`).replace(
    /"(Zones|Reads|Key|From)/g,
    `"${word} $1`,
  );
  const manifest = manifestOf(toml);
  const description = `${word} action`;
  const action = {
    id: 'read',
    description,
    effect: 'read_only',
    input_schema: NOTHING,
    output_schema: NOTHING,
  };
  const lists = { integrations: [], stored_inputs: [], input_files: [], human_requests: [] };
  const template = { msgid: `${word}?`, max_length: 80, params: [] };
  const messages = buildMessages(manifest.ok ? manifest.value : undefined, [description], [template]);
  const files = Object.entries({ 'shimpz.toml': toml, 'actions/read.py': '', 'locales/de.json': locale });
  const contract = { version: format, actions: [{ ...action, ...lists }], messages };
  return admit(new Map(files.map(([path, text]) => [path, Buffer.from(text)])), contract, new Map());
}

describe('text that people read', () => {
  it.each(['Plain text.', 'حذف النطاق', 'ゾーンを削除', 'Café ❤️'])('may be %s in both formats', (text) => {
    expect([publicTextProblem(text, 1), publicTextProblem(text, 2)]).toEqual([undefined, undefined]);
  });

  it.each([
    ['a run of presentation selectors', 'Pay\uFE0E\uFE0F\uFE0F'],
    ['a joiner after a mark on a Latin letter', 'pay\u0656\u200Dpal'],
    ['a flood of marks', `a${'\u0301\u0316'.repeat(16)}`],
  ])('may not hide anything in %s', (_name, text) => {
    expect(publicTextProblem(text, 2)).toBeDefined();
  });

  it('is left as it is when normalizing it would take long', () => {
    const marked = (marks: number) => `a${'\u0301'.repeat(marks)}`;
    expect([normalized(marked(30)), normalized(marked(31))]).toEqual([marked(30).normalize(), marked(31)]);
  });

  it.each(SPELLED)('may be %s everywhere in format 2, and nowhere in format 1', (word) => {
    const composed = word.normalize();
    const locale = JSON.stringify({ [`${composed}?`]: `${word}!`, [`${word} Reads zones.`]: word });
    const result = admitted(2, word, locale);
    if (!result.ok) throw new Error(said(result).join('\n'));
    const { manifest, contract, translations } = result.value;
    expect(manifest.shimpz.name).toBe(`${composed} Zones`);
    expect(manifest.stored_inputs.key?.label).toBe(`${composed} Key`);
    expect(translations.de?.[manifest.shimpz.summary]).toBe(composed);
    const request = { message: sha256(`${word}?`), params: {} };
    expect(renderMessage(contract, translations, request, 'de', 80)).toEqual({
      ok: true,
      value: `${composed}!`,
    });
    expect(legible(word)).toBe(word);

    const refusals = said(admitted(1, word, JSON.stringify({ [`${word}?`]: word })));
    expect(refusals).toEqual(Array(8).fill(expect.stringContaining('or set `spec = 2`')));
  });

  it.each([
    ...['', ' a', 'a\nb', 'a\u2028b', 'a\u202Eb', 'a\u200Bb', 'a\u3164b', '\ud800', 'م\u200Fر', 'م\u2067ر'],
    ...['pay\u200Dpal', 'a\u200Cb', '\u200Cم', 'م \u200Cر', 'م\u200C\u200Dر', '👩\u200D', '👩\u200C🎨'],
    ...['🏴\u{E0068}\u{E0069}\u{E007F}', `${SCOTLAND}\u{E0068}`],
  ])('is never %j', (text) => {
    for (const format of [1, 2] as const) expect(publicTextProblem(text, format)).toBeDefined();
  });

  it('has no room for unseen characters in a row, or for any but a joiner', () => {
    const unit = fc.constantFrom(...'aم👩🏴 \u0301\u200C\u200D\u200B\u202E\u061C\u0600\u{E0067}\u{E007F}');
    const hidden = /\p{Cf}{2}|(?![\u200C\u200D])\p{Cf}|(^|[a ])\p{Cf}/u;
    fc.assert(
      fc.property(fc.string({ unit, maxLength: 6 }), (text) => {
        if (hidden.test(text)) expect(publicTextProblem(text, 2)).toBeDefined();
        expect(legible(text)).not.toMatch(hidden);
      }),
      { seed: 1, numRuns: 1000 },
    );
  });
});

describe('a fault is named by its cause', () => {
  it.each([
    [
      'spec = 2',
      'spec = "2"',
      '2: `shimpz.spec` must be a number, not a string; remove the quotes around `2`',
    ],
    ['spec = 2', 'spec = true', '2: `shimpz.spec` must be a number, not `true`; use one of `1`, `2`'],
    ['"1.0.0"', '1.5', '4: `shimpz.version` must be a string, not `1.5`; put it in quotes'],
    ['["@tokenward"]', '"@tokenward"', 'must be a list, not a string; put it in square brackets'],
    ['name =', 'name\u00A0=', '5: cannot read this TOML: there is a no-break space (U+00A0)'],
    ['= "Zones"', '=\u00A0"Zones"', 'a no-break space'],
    ['name =', 'name\u200B =', 'an invisible character (U+200B)'],
    ['name =', 'name ＝', 'a full-width character'],
    ['"Zones"', '“Zones”', '5: cannot read this TOML: there is a typographic quote (U+201C)'],
    ['"Zones"', '"Zones”', 'a typographic quote (U+201D)'],
    ['"Zones"', 'Zones', 'text must be in quotes'],
    ['"1.0.0"', '1.0.0', 'text must be in quotes'],
    ['"Zones"', '"Zones",', 'remove the mark after the value'],
    ['"Zones"', '', 'this key has no value'],
    ['[shimpz]', '```toml\n[shimpz]', '1: cannot read this TOML: remove the Markdown fence'],
    ['[shimpz]\n', '[shimpz]\r', 'a lone carriage return'],
    ['name =', 'name:', 'write `=` after a key'],
    ['name =', '// name =', 'a comment begins with `#`'],
    ['name = "Zones"', 'name = "“A”"\nname = "“B”" # “C”', 'already defined'],
  ])('in a manifest where %j is %j', (right, wrong, cause) => {
    expect(said(manifestOf(TOML.replace(right, wrong)))).toEqual([expect.stringContaining(cause)]);
  });

  it.each([
    ['{\n"a": “b”\n}', /^2: .*a typographic quote/],
    ['{\n"“a”":\u00A0"b"\n}', /^2: .*a no-break space/],
    ['{\n"a": "//",\n// b\n"c": "d"}', /^3: .*comments/],
    ['{\n"a": "b",\n}', /^2: .*the comma after the last entry/],
    ['```json\n{}\n```', /^1: .*Markdown fence/],
  ])('in the locale file %j', (locale, cause) => {
    expect(said(admitted(2, 'A', locale))).toEqual([expect.stringMatching(cause)]);
  });

  it('in a file of another encoding', () => {
    const wide = (text: string) => Buffer.from(`\uFEFF${text}`, 'utf16le');
    expect(said(manifestOf(wide(TOML)))).toEqual([expect.stringMatching(/UTF-16.*save it as UTF-8/)]);
    expect(said(admitted(2, 'A', wide('{}')))).toEqual([expect.stringMatching(/UTF-16.*save it as UTF-8/)]);
    const latin = Buffer.from(TOML.replace('Zones', 'Zonés'), 'latin1');
    expect(said(manifestOf(latin))).toEqual([expect.stringMatching(/^5: .*not UTF-8/)]);
  });
});
