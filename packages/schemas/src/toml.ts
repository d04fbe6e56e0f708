import { parse, TomlError } from 'smol-toml';
import { type AST, ParseError, parseTOML } from 'toml-eslint-parser';
import type { Path } from './report.js';
import { decode, visible } from './text.js';

const MAX_DEPTH = 16;

export type Toml =
  | { ok: true; table: Record<string, unknown>; lineOf(path: Path): number }
  | { ok: false; line: number; problem: string };

/** smol-toml gives the values, safely for any key, but no positions; those come from a syntax tree. */
export function readToml(bytes: Uint8Array): Toml {
  try {
    const source = decode(bytes);
    const table = parse(source, { maxDepth: MAX_DEPTH });
    const lines = linesOf(parseTOML(source, { tomlVersion: '1.1' }));
    const lineOf = (path: Path): number =>
      lines.get(JSON.stringify(path)) ?? (path.length > 0 ? lineOf(path.slice(0, -1)) : 1);
    return { ok: true, table, lineOf };
  } catch (error) {
    const line = error instanceof TomlError ? error.line : error instanceof ParseError ? error.lineNumber : 1;
    const [problem = ''] = (error as Error).message.replace('Invalid TOML document: ', '').split('\n');
    return { ok: false, line, problem: visible(problem, 200) };
  }
}

function linesOf(program: AST.TOMLProgram): Map<string, number> {
  const lines = new Map<string, number>();

  const visit = (node: AST.TOMLTable | AST.TOMLKeyValue | AST.TOMLContentNode, parent: Path): void => {
    const path = [...parent, ...keysOf(node)];
    if (path.length > MAX_DEPTH) throw new RangeError(`keys nest too deeply on line ${node.loc.start.line}`);
    for (let length = path.length; length > 0; length--) {
      const key = JSON.stringify(path.slice(0, length));
      if (lines.has(key)) break;
      lines.set(key, node.loc.start.line);
    }
    if (node.type === 'TOMLKeyValue') visit(node.value, path);
    else if (node.type === 'TOMLArray')
      node.elements.forEach((item, index) => visit(item, [...path, String(index)]));
    else if (node.type !== 'TOMLValue') node.body.forEach((member) => visit(member, path));
  };

  for (const node of program.body[0].body) visit(node, []);
  return lines;
}

function keysOf(node: AST.TOMLNode): string[] {
  if (node.type === 'TOMLTable') return node.resolvedKey.map(String);
  return node.type === 'TOMLKeyValue'
    ? node.key.keys.map((key) => (key.type === 'TOMLBare' ? key.name : key.value))
    : [];
}
