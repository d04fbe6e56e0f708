import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, it } from '@jest/globals';
import { loadCatalog } from '@tokenward/catalog';
import type { Command } from 'commander';
import type { Tokens } from 'marked';
import { parse } from 'shell-quote';
import { program } from '../../apps/cli/src/commands.js';
import { inRepo } from '../support/processes.js';
import { EXAMPLES } from './examples.js';
import { PAGES, readPage } from './pages.js';

const read = (path: string) => readFileSync(inRepo(path), 'utf8');
const pages = PAGES.map(readPage);
const pageAt = (path: string) => pages.find(({ page }) => page === path);
const blocks = pages.flatMap((page) => page.blocks);
/** The changelog also names what is gone. */
const current = pages.filter(({ page }) => page !== 'CHANGELOG.md');
const code = current.flatMap((page) => [...page.code, ...page.blocks.map(({ text }) => text)]);
const named = (pattern: RegExp, texts = code) => [...new Set(texts.join('\n').match(pattern))];

function sourcesIn(folder: string): string[] {
  return readdirSync(inRepo(folder), { withFileTypes: true }).flatMap((entry) => {
    const path = join(folder, entry.name);
    if (entry.isDirectory())
      return /^(\.|node_modules$|dist$|generated$)/.test(entry.name) ? [] : sourcesIn(path);
    return /(?<!\.spec)\.(tsx?|js|py)$|locales\/en\//.test(path) ? read(path) : [];
  });
}
const source = [...['apps', 'packages', 'scripts'].flatMap(sourcesIn), read('docker-compose.yml')].join('\n');

it('has no broken link', () => {
  const broken = pages.flatMap(({ page, links }) =>
    links.flatMap((link) => {
      if (link.startsWith('https://')) return [];
      const [file, anchor] = link.split('#');
      const target = file ? join(dirname(page), file) : page;
      return (anchor ? pageAt(target)?.anchors.includes(anchor) : existsSync(inRepo(target)))
        ? []
        : `${page}: ${link}`;
    }),
  );
  expect(broken).toEqual([]);
});

it('lists every page in the README', () => {
  const { links } = pageAt('README.md')!;
  expect(PAGES.filter((page) => page !== 'README.md' && !links.includes(page))).toEqual([]);
});

describe('its fenced blocks', () => {
  it('are each accounted for in examples.ts', () => {
    const sections = blocks.map(({ section }) => section).filter((one) => !EXAMPLES[one.split('#')[0]!]);
    const listed = Object.entries(EXAMPLES).flatMap(([place, each]) =>
      pageAt(place) ? [] : each.map(() => place),
    );
    expect(sections.sort()).toEqual(listed.sort());
  });

  it('are read by the tests that are named there', () => {
    const unread = Object.entries(EXAMPLES).flatMap(([place, each]) =>
      each
        .filter((test) => test.endsWith('.ts') && !read(test).includes(place.split('#')[0]!))
        .map(() => place),
    );
    expect(unread).toEqual([]);
  });
});

describe('its commands', () => {
  /** The arguments of each `tokenward` in a script. */
  const callsIn = (script: string): string[][] =>
    [...script.matchAll(/(?:^(?:\w+=\S+ )?|\$\(|--user \w+ )tokenward (.*)/gm)].map(([, rest]) => {
      const words = parse(rest!, (name) => `$${name}`);
      const end = words.findIndex((word) => typeof word !== 'string');
      return words.slice(0, end < 0 ? undefined : end) as string[];
    });

  it('parse, where they are whole', async () => {
    // The root's hook runs before any other, and before the command.
    program.hook('preAction', () => Promise.reject(new Error('Parsed.')));
    const calls = blocks.flatMap(({ language, text }) => (language === 'sh' ? callsIn(text) : []));
    expect(calls.length).toBeGreaterThan(50);
    for (const call of calls) {
      const args = call.map((word) => (word === 'HEAD' ? `1:${'0'.repeat(64)}` : word));
      const ending = await program.parseAsync(args, { from: 'user' }).catch(({ message }: Error) => message);
      expect([call.join(' '), ending]).toEqual([call.join(' '), 'Parsed.']);
    }
  });

  it('exist with their options, where a sentence names them', () => {
    const exists = (command: Command, [word, ...rest]: string[]): boolean => {
      if (word === undefined) return true;
      if (word.startsWith('--'))
        return command.options.some(({ long }) => long === word) && exists(command, rest);
      const next =
        command.commands.length > 0 ? command.commands.find((one) => one.name() === word) : command;
      return next !== undefined && exists(next, rest);
    };
    const calls = current.flatMap((page) => page.code).flatMap((text) => callsIn(text.replace(/[[\]]/g, '')));
    expect(calls.length).toBeGreaterThan(50);
    expect(calls.filter((call) => !exists(program, call))).toEqual([]);
  });

  it("are all in the command line's table", () => {
    const table = pageAt('docs/cli.md')!.tokens.find(({ type }) => type === 'table') as Tokens.Table;
    const nouns = program.commands.filter((one) => one.commands.length > 0 && one.name() !== 'import');
    for (const noun of nouns) {
      const row = table.rows.find(([first]) => first!.text.includes(`\`${noun.name()}\``));
      for (const verb of noun.commands) expect(row?.[1]!.text).toContain(`\`${verb.name()}\``);
    }
  });

  it("name only npm's scripts that exist", () => {
    const missing = named(/npm run [\w:]+( -w \S+)?/g).filter((line) => {
      const [, , script, , workspace = '.'] = line.split(' ');
      return !JSON.parse(read(join(workspace, 'package.json'))).scripts[script!];
    });
    expect(missing).toEqual([]);
  });
});

it('names only routes that exist', () => {
  const shapeOf = (route: string) =>
    route.replace(' W', ' /v1/workspaces/{}').replace(/\{\w*\}|\bdefault\b/g, '{}');
  const paths = read('packages/api/generated/schema.d.ts').matchAll(/^ {4}"(\/.*)": \{$([^]*?)^ {4}\}/gm);
  const routes = [...paths].flatMap(([, path, members]) =>
    [...members!.matchAll(/(\w+): operations/g)].map(([, method]) =>
      shapeOf(`${method!.toUpperCase()} ${path}`),
    ),
  );
  // /v1/notes and /v1/search are those of the example of a provider.
  const ours = /\b(GET|POST|PUT|PATCH|DELETE) (W\b|\/v1\/(?!notes|search))[^\s?]*/g;
  expect(named(ours).length).toBeGreaterThan(40);
  expect(named(ours).filter((route) => !routes.includes(shapeOf(route)))).toEqual([]);
});

it('names only settings and metrics that exist', () => {
  const names = named(/\bTOKENWARD_[A-Z_]+|\btokenward_[a-z_]+_(total|open|depth|seconds)\b/g);
  expect(names.filter((name) => !source.includes(name))).toEqual([]);
});

it("quotes the product's own messages for troubleshooting", () => {
  const tables = pageAt('docs/troubleshooting.md')!.tokens.filter(
    (token): token is Tokens.Table => token.type === 'table',
  );
  const quoted = tables.flatMap(({ rows }) =>
    rows.flatMap(([message]) => message!.text.match(/(?<=`)[^`,][^`]*(?=`)/g)!),
  );
  const pieces = quoted.flatMap((message) => message.split('…').map((piece) => piece.trim()));
  expect(pieces.filter((piece) => !source.includes(piece))).toEqual([]);
});

it("gives each provider's scopes as the catalog has them", () => {
  const shown: Record<string, string[][]> = {};
  let provider: string | undefined;
  for (const token of pageAt('docs/providers.md')!.tokens) {
    if (token.type === 'heading') provider = /`(\w+)`/.exec(token.text)?.[1];
    if (token.type === 'table' && provider)
      shown[provider] = (token as Tokens.Table).rows.map((row) =>
        row.map(({ text }) => text.replaceAll('`', '')),
      );
  }
  const catalog = [...loadCatalog().values()].map(({ id, scopes }) => [
    id,
    Object.entries(scopes).map(([scope, { description, routes }]) => {
      const needs = new Set(routes.flatMap(({ authorization }) => authorization ?? []));
      return [scope, description, [...needs].sort().join(', or ')];
    }),
  ]);
  expect(shown).toEqual(Object.fromEntries(catalog));
});
