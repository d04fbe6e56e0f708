import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { afterAll, beforeAll, beforeEach, describe, expect, it } from '@jest/globals';
import type { Files } from '../support/client.js';
import { CLI, runToEnd, start, until } from '../support/processes.js';
import { useFolders } from '../support/terminal.js';
import { useWorld } from '../support/world.js';

const KEY = 'a-key-for-the-mock-model';
const [SUMMARY, ABOUT, ACTION, TITLE] = ['Greets.', 'Greets a site.', 'Say hello.', 'Greet {site}?'];
const MESSAGES = [SUMMARY, ABOUT, ACTION, TITLE];
const NAMES = {
  ar: 'Arabic',
  de: 'German',
  es: 'Spanish',
  fr: 'French',
  ja: 'Japanese',
  pt: 'Portuguese',
  zh: 'Chinese',
};
const PROJECT = {
  'shimpz.toml': `[shimpz]
spec = 1
id = "greeter"
version = "1.0.0"
name = "Greeter"
summary = "${SUMMARY}"
description = "${ABOUT}"
creators = ["@tokenward"]
github = "https://github.com/example/greeter"
genesis = "Use greet."
[network]
allowed_hosts = []
`,
  'actions/greet.ts': `import { action, type Context, domain, text } from '@tokenward/sdk';
export const run = action(
  { description: '${ACTION}', humanRequests: ['approval'] },
  async ({ site }: { site: string }, ctx: Context): Promise<{ done: boolean }> => {
    const title = text('${TITLE}', { site: domain(site, { maxLength: 40 }) }, { maxLength: 80 });
    await ctx.requestApproval({ title, description: text('${ABOUT}') });
    return { done: true };
  },
);`,
};

interface Item {
  text: string;
  max_characters: number;
  rejected?: string;
  problem?: string;
}

interface Question {
  language: string;
  /** How often this language has been asked for, this time included. */
  turn: number;
  items: Item[];
  sent: object;
  /** The JSON of a reply, with good translations but for the given ones. */
  table(instead?: Record<string, unknown>): string;
  response: ServerResponse;
}

/** What the model says, or nothing where the script has dealt with the response. */
let script: (question: Question) => string | undefined;
let questions: Question[];

const server = createServer(async (request, response) => {
  const { model, messages } = (await json(request)) as { model: string; messages: { content: string }[] };
  const language = /into (\w+)/.exec(messages[0]!.content)![1]!;
  const numbered = Object.entries<Item>(JSON.parse(messages[1]!.content));
  const question: Question = {
    language,
    turn: askedFor(language).length + 1,
    items: numbered.map(([, item]) => item),
    sent: { path: request.url, authorization: request.headers.authorization, model },
    table: (instead = {}) =>
      JSON.stringify(
        Object.fromEntries(numbered.map(([n, { text }]) => [n, instead[text] ?? `${language} ${text}`])),
      ),
    response,
  };
  questions.push(question);
  const content = script(question);
  if (content !== undefined) response.end(JSON.stringify({ choices: [{ message: { content } }] }));
});

const folderOf = useFolders();
const greeter = (files: Files = {}) => folderOf({ ...PROJECT, ...files });
const askedFor = (language: string) => questions.filter((question) => question.language === language);
const fileOf = (dir: string, language: string) => join(dir, `locales/${language}.json`);
const sourceOf = (dir: string, language: string) => readFileSync(fileOf(dir, language), 'utf8');
const entriesOf = (dir: string, language: string) => JSON.parse(sourceOf(dir, language).trim());
const whole = (name: string) => Object.fromEntries(MESSAGES.map((text) => [text, `${name} ${text}`]));
const settings = () => ({
  TOKENWARD_TRANSLATE_URL: `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1/`,
  TOKENWARD_TRANSLATE_MODEL: 'mock',
  TOKENWARD_TRANSLATE_KEY: KEY,
});

async function cli(args: string[], env = {}) {
  const run = await runToEnd([CLI, ...args], { ...settings(), ...env });
  expect(run.stdout + run.stderr).not.toContain(KEY);
  return run;
}

beforeAll(() => once(server.listen(0, '127.0.0.1'), 'listening'));
afterAll(() => void server.close().closeAllConnections());
beforeEach(() => {
  questions = [];
  script = ({ table }) => table();
});

describe('tokenward translate', () => {
  it('fills every language through a model that misbehaves, and keeps what people wrote', async () => {
    const kept = `\ufeff{\r\n\t"${ACTION}" :  "Gr\\u00fc\\u00dfen.",\r\n\t"Stale.": "Alt."`;
    const dir = greeter({ 'locales/de.json': `${kept}\r\n}\r\n` });
    const first: Record<string, typeof script> = {
      Arabic: ({ table }) => table({ [ACTION]: 'ع'.repeat(121), [TITLE]: 'مرحبا؟' }),
      Spanish: ({ table }) => `<think>Keep {site}.</think>Here it is:\n\`\`\`json\n${table()}\n\`\`\``,
      French: ({ table }) => table().slice(0, -9),
      Japanese: ({ response }) => void response.writeHead(429, { 'retry-after': '0' }).end(),
      Portuguese: ({ table }) => table({ [SUMMARY]: { text: 'Olá.' }, [ABOUT]: `Bearer ${KEY}` }),
      Chinese: ({ table }) => (writeFileSync(fileOf(dir, 'zh'), `{"${ACTION}":"问好。"}`), table()),
    };
    script = (question) =>
      question.turn === 1 && first[question.language]
        ? first[question.language]!(question)
        : question.table();

    const run = await cli(['translate', dir]);
    expect(run).toMatchObject({ code: 0, stdout: '' });
    expect(run.stderr).toContain('Arabic: 2 of 4\nArabic: 4 of 4\nGerman: 3 of 3\n');
    expect(questions[0]?.sent).toEqual({
      path: '/v1/chat/completions',
      authorization: `Bearer ${KEY}`,
      model: 'mock',
    });
    expect(askedFor('Arabic')[1]?.items.toSorted((a, b) => a.max_characters - b.max_characters)).toEqual([
      { text: TITLE, max_characters: 40, rejected: 'مرحبا؟', problem: expect.stringContaining('`{site}`') },
      {
        text: ACTION,
        max_characters: 120,
        rejected: 'ع'.repeat(121),
        problem: expect.stringContaining('shorten it to 120'),
      },
    ]);
    expect(askedFor('Spanish')).toHaveLength(1);
    const byPeople: Record<string, object> = {
      de: { [ACTION]: 'Grüßen.', 'Stale.': 'Alt.' },
      zh: { [ACTION]: '问好。' },
    };
    for (const [language, name] of Object.entries(NAMES)) {
      expect(entriesOf(dir, language)).toEqual({ ...whole(name), ...byPeople[language] });
    }
    expect(sourceOf(dir, 'de').slice(0, kept.length)).toBe(kept);
    expect(sourceOf(dir, 'de').slice(kept.length)).toMatch(/^(,\r\n\t".*"){3}\r\n}\r\n$/);
    expect(readdirSync(join(dir, 'locales'))).toHaveLength(7);
  });

  it('gives up on an entry after three tries, names it, and does not write it', async () => {
    const dir = greeter();
    script = ({ language, table }) => table(language === 'German' ? { [TITLE]: '{Seite} grüßen?' } : {});
    const run = await cli(['translate', dir]);
    expect(run.code).toBe(1);
    expect(run.stderr).toContain(`Missing in de: ${TITLE}\n  de: the last try must use \`{site}\``);
    expect(askedFor('German')).toHaveLength(3);
    expect(entriesOf(dir, 'de')).toEqual({ ...whole('German'), [TITLE]: undefined });
    expect(entriesOf(dir, 'zh')).toEqual(whole('Chinese'));
  });

  it('keeps its work when it is interrupted or the endpoint fails, and asks only for the rest', async () => {
    const dir = greeter();
    script = ({ turn, table }) => (turn === 1 ? table({ [TITLE]: '' }) : undefined);
    const interrupted = start([CLI, 'translate', dir], settings());
    await until(() => questions.length === 2);
    await interrupted.stop('SIGINT');
    expect(entriesOf(dir, 'ar')).toEqual({ ...whole('Arabic'), [TITLE]: undefined });

    questions = [];
    script = ({ language, table, response }) =>
      language === 'Chinese' ? void response.writeHead(503, { 'retry-after': '0' }).end(KEY) : table();
    const run = await cli(['translate', dir, '--json']);
    expect(run.code).toBe(1);
    expect(JSON.parse(run.stdout)).toEqual({
      added: 21,
      missing: expect.arrayContaining(MESSAGES.map((message) => ({ language: 'zh', message }))),
      error: expect.stringContaining('HTTP 503'),
    });
    expect(questions[0]?.items).toMatchObject([{ text: TITLE }]);
    expect(askedFor('Chinese')).toHaveLength(3);
    expect(entriesOf(dir, 'pt')).toEqual(whole('Portuguese'));
  });

  it('stops at a refused key, without repeating what the endpoint says of it', async () => {
    const dir = greeter();
    script = ({ response }) => void response.writeHead(401).end(`{"error":"Incorrect key: ${KEY}"}`);
    const run = await cli(['translate', dir]);
    expect(run).toMatchObject({ code: 1, stderr: expect.stringContaining('Check TOKENWARD_TRANSLATE_KEY') });
    expect([questions.length, existsSync(join(dir, 'locales'))]).toEqual([1, false]);
  });

  it.each([
    ['TOKENWARD_TRANSLATE_URL', ''],
    ['TOKENWARD_TRANSLATE_URL', `http://user:${KEY}@127.0.0.1/v1`],
    ['TOKENWARD_TRANSLATE_KEY', `${KEY}\nmore`],
  ])('names %s when it is %j', async (name, value) => {
    const run = await cli(['translate', greeter()], { [name]: value });
    expect(run).toMatchObject({ code: 2, stderr: expect.stringContaining(name) });
    expect(questions).toEqual([]);
  });
});

describe('tokenward install', () => {
  const world = useWorld();
  const install = (dir: string) =>
    cli(['install', dir, '--json', '--workspace', world.owner.workspace], world.envOf(world.owner));
  const inGerman = async () =>
    (await world.owner.ok('GET', 'W/assistants/greeter', undefined, { 'accept-language': 'de' })).actions[0]
      .description;

  it('installs in English, with a warning, when the endpoint is down', async () => {
    script = ({ response }) => void response.destroy();
    const run = await install(greeter());
    expect(run).toMatchObject({
      code: 0,
      stderr: expect.stringMatching(/warning: .* did not answer.*English/),
    });
    expect(await inGerman()).toBe(ACTION);
  });

  it('translates first, and keeps the translations in the folder', async () => {
    const dir = greeter();
    script = ({ table }) => table({ [ACTION]: 'ü'.repeat(120) });
    expect(JSON.parse((await install(dir)).stdout).warnings).toEqual([]);
    expect([await inGerman(), entriesOf(dir, 'de')[ACTION]]).toEqual(Array(2).fill('ü'.repeat(120)));
  });

  it("is refused when the translation of an Action's description passes 120 characters", async () => {
    const run = await install(greeter({ 'locales/de.json': JSON.stringify({ [ACTION]: 'ü'.repeat(121) }) }));
    expect(run.code).toBe(1);
    expect(JSON.parse(run.stdout).diagnostics).toMatchObject([
      { file: 'locales/de.json', code: 'invalid_translation', message: expect.stringContaining('to 120') },
    ]);
    expect(questions).toEqual([]);
  });
});
