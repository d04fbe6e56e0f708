import type { Note } from '../report.js';
import { ts } from './api.js';
import { type Scalar, scalar } from './constants.js';

/** Tags for readers. Any other is taken for a bound, so that a misspelt one is refused and not dropped. */
const PROSE_TAGS = new Set(
  'author default defaultValue deprecated example internal link public readonly remarks see since template todo typeParam'.split(
    ' ',
  ),
);

/** A code span, which holds no tag, or a tag. A pattern's first word may hold anything. */
const TOKEN = /`[^`\n]*`|(?<!\S)@(?:(pattern)[ \t]+\S+|([A-Za-z][\w-]*)(?![^\s:=(]))/g;

export function notesOn(node: ts.Node): Note[] {
  const comment = commentOn(node);
  return comment === undefined ? [] : parseDoc(comment);
}

/** What follows `@default` in the comment on a node. */
export function defaultOn(node: ts.Node): string | undefined {
  const { tags } = splitDoc(commentOn(node) ?? '');
  return tags.find(({ name }) => name === 'default' || name === 'defaultValue')?.written;
}

export function parseDoc(comment: string): Note[] {
  const { description, tags } = splitDoc(comment);
  const bounds = tags
    .filter(({ name }) => !PROSE_TAGS.has(name))
    .map(({ name, written }) => ({ [name]: boundOf(name, written) }));
  return description === '' ? bounds : [description, ...bounds];
}

/** TypeScript's own reader splits a pattern at `@` and `{`, and skips a comment that shares a line with a brace. */
function splitDoc(comment: string) {
  const text = comment.slice('/**'.length, -'*/'.length).replace(/\n[ \t]*\*/g, '\n');
  const tags = [...text.matchAll(TOKEN)].flatMap(({ 1: pattern, 2: other, index }) => {
    const name = pattern ?? other;
    return name === undefined ? [] : { name, index };
  });
  return {
    description: text.slice(0, tags[0]?.index).trim().replace(/\s+/g, ' '),
    tags: tags.map(({ name, index }, position) => {
      const [line = ''] = text.slice(index + name.length + 1, tags[position + 1]?.index).split('\n', 1);
      return { name, written: line.trim() };
    }),
  };
}

function boundOf(name: string, written: string): Scalar {
  if (name === 'pattern') return written || null;
  if (written === '' || written === 'true') return true;
  if (written === 'false') return false;
  const number = Number(written.replace(/(?<=\d)_(?=\d)/g, ''));
  return Number.isNaN(number) ? written : scalar(number);
}

function commentOn(node: ts.Node): string | undefined {
  const { text } = node.getSourceFile();
  const beside = (ts.getTrailingCommentRanges(text, node.pos) ?? []).filter(
    ({ end }) => !text.slice(end, node.getStart()).includes('\n'),
  );
  return [...beside, ...(ts.getLeadingCommentRanges(text, node.pos) ?? [])]
    .map(({ pos, end }) => text.slice(pos, end))
    .findLast((comment) => comment.startsWith('/**'));
}
