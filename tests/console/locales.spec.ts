import { readdirSync, readFileSync } from 'node:fs';
import { expect, it } from '@jest/globals';
import { loadCatalog } from '@tokenward/catalog';
import { AUDIT_EVENT_TYPES } from '@tokenward/contracts';
import { inRepo } from '../support/processes.js';

const FOLDER = inRepo('apps/console/src/locales');
const TRANSLATED = ['ar', 'de', 'es', 'fr', 'ja', 'pt', 'zh'];

/** Each message's key, with its placeholders. An empty message counts as missing. */
function outline(messages: object, prefix = ''): string[] {
  return Object.entries(messages).flatMap(([name, message]) => {
    if (typeof message !== 'string') return outline(message, `${prefix}${name}.`);
    return message.trim() ? [[prefix + name, ...(message.match(/{{.*?}}/g) ?? []).sort()].join(' ')] : [];
  });
}

const outlineOf = (language: string) =>
  outline(JSON.parse(readFileSync(`${FOLDER}/${language}.json`, 'utf8'))).sort();

it('the console ships eight languages', () => {
  const files = readdirSync(FOLDER).filter((name) => name.endsWith('.json'));
  expect(files.sort()).toEqual(['en', ...TRANSLATED].map((language) => `${language}.json`).sort());
});

it('every audit event has a title', () => {
  const { event, status } = JSON.parse(readFileSync(`${FOLDER}/en.json`, 'utf8'));
  const isWorded = (type: string) => event[type.replace('.', '_')] ?? status[type.replace('operation.', '')];
  expect(AUDIT_EVENT_TYPES.filter((type) => !isWorded(type))).toEqual([]);
});

it('every sentence of the catalog has a translation', () => {
  const { titles } = JSON.parse(readFileSync(`${FOLDER}/en.json`, 'utf8'));
  const templates = [...loadCatalog().values()].flatMap(({ scopes }) =>
    Object.values(scopes).flatMap(({ routes }) => routes.flatMap(({ title }) => title ?? [])),
  );
  expect(templates.length).toBeGreaterThan(5);
  expect(templates.filter((template) => !titles[template])).toEqual([]);
});

it.each(TRANSLATED)("%s has exactly English's keys and placeholders", (language) => {
  expect(outlineOf(language)).toEqual(outlineOf('en'));
});
