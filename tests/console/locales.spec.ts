import { readdirSync, readFileSync } from 'node:fs';
import { expect, it } from '@jest/globals';
import { loadCatalog } from '@tokenward/catalog';
import { AUDIT_EVENT_TYPES } from '@tokenward/contracts';
import { inRepo } from '../support/processes.js';

const FOLDER = inRepo('apps/console/src/locales');
const AREAS = ['company', 'consent', 'imports', 'mail', 'remote', 'setup', 'sso', 'titles', 'token', 'work'];
const TRANSLATED = ['ar', 'de', 'es', 'fr', 'ja', 'pt', 'zh'];

/** Each message's key, with its placeholders. An empty message counts as missing. */
function outline(messages: object, prefix = ''): string[] {
  return Object.entries(messages).flatMap(([name, message]) => {
    if (typeof message !== 'string') return outline(message, `${prefix}${name}.`);
    return message.trim() ? [[prefix + name, ...(message.match(/{{.*?}}/g) ?? []).sort()].join(' ')] : [];
  });
}

const read = (language: string, area: string) =>
  JSON.parse(readFileSync(`${FOLDER}/${language}/${area}.json`, 'utf8'));
const outlineOf = (language: string) => AREAS.map((area) => outline(read(language, area)).sort());

it('the console ships eight languages', () => {
  const folders = readdirSync(FOLDER).filter((name) => !name.startsWith('.'));
  expect(folders.sort()).toEqual(['en', ...TRANSLATED].sort());
});

it('every audit event has a title', () => {
  const { event, status } = read('en', 'work');
  const isWorded = (type: string) => event[type.replace('.', '_')] ?? status[type.replace('operation.', '')];
  expect(AUDIT_EVENT_TYPES.filter((type) => !isWorded(type))).toEqual([]);
});

it('every sentence of the catalog has a translation', () => {
  const { titles } = read('en', 'titles');
  const templates = [...loadCatalog().values()].flatMap(({ scopes }) =>
    Object.values(scopes).flatMap(({ routes }) =>
      routes.flatMap((route) => [route, ...(route.cases ?? [])]).flatMap(({ title }) => title ?? []),
    ),
  );
  expect(templates.length).toBeGreaterThan(5);
  expect(templates.filter((template) => !titles[template])).toEqual([]);
});

it.each(TRANSLATED)("%s has exactly English's keys and placeholders", (language) => {
  expect(outlineOf(language)).toEqual(outlineOf('en'));
});
