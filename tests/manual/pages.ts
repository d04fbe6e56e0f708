import { readdirSync, readFileSync } from 'node:fs';
import GithubSlugger from 'github-slugger';
import { marked, type Token } from 'marked';
import { inRepo } from '../support/processes.js';

export const PAGES = [
  ...['README.md', 'CONTRIBUTING.md', 'CHANGELOG.md', 'SECURITY.md', 'assistants/README.md'],
  ...readdirSync(inRepo('docs')).flatMap((name) => (name.endsWith('.md') ? `docs/${name}` : [])),
];

export interface Block {
  /** `PAGE#ANCHOR` of the heading above it. */
  section: string;
  /** A block that is a file has its path on the line before it. */
  path?: string;
  language: string;
  text: string;
}

export function readPage(page: string) {
  const [slugger, tokens] = [new GithubSlugger(), marked.lexer(readFileSync(inRepo(page), 'utf8'))];
  const found = {
    anchors: [] as string[],
    blocks: [] as Block[],
    links: [] as string[],
    code: [] as string[],
  };
  let path: string | undefined;
  void marked.walkTokens(tokens, (token: Token) => {
    if (token.type === 'heading') found.anchors.push(slugger.slug(token.text));
    if (token.type === 'link' || token.type === 'image') found.links.push(token.href);
    if (token.type === 'codespan') found.code.push(token.text);
    if (token.type === 'paragraph') path = /^`(\S+)`:$/.exec(token.text)?.[1];
    if (token.type === 'code') {
      const section = `${page}#${found.anchors.at(-1)}`;
      found.blocks.push({ section, path, language: token.lang ?? '', text: `${token.text}\n` });
      path = undefined;
    }
  });
  return { page, tokens, ...found };
}

/** The fenced blocks of a page, or of one `PAGE#ANCHOR`. */
export function blocksOf(place: string): Block[] {
  const [page, anchor] = place.split('#');
  return readPage(page!).blocks.filter(({ section }) => !anchor || section === place);
}
