import type TypeScript from 'typescript';
import { require } from '../child/quickjs.js';

// Importing it would first have Node scan its 9 MB for export names.
const ts = require('typescript') as typeof TypeScript;

function isAsync(node: TypeScript.Node | undefined): boolean {
  return (
    node !== undefined &&
    (ts.getCombinedModifierFlags(node as TypeScript.Declaration) & ts.ModifierFlags.Async) !== 0
  );
}

/** What `node` waits for, if anything: an async function also waits for what it returns. */
function awaitedBy(node: TypeScript.Node): TypeScript.Node | undefined {
  if (ts.isAwaitExpression(node)) return node.expression;
  const returned = ts.isReturnStatement(node)
    ? node.expression
    : ts.isArrowFunction(node)
      ? node.body
      : undefined;
  return returned && ts.isCallExpression(returned) && isAsync(ts.findAncestor(node, ts.isFunctionLike))
    ? returned
    : undefined;
}

/** The source with each awaited value passed through the guest's `at`. Every line stays where it was. */
export function markAwaits(file: string, source: string): string {
  const tree = ts.createSourceFile(file, source, ts.ScriptTarget.Latest, true);
  const insertions: [at: number, text: string][] = [];
  const nodes: TypeScript.Node[] = [tree];
  for (const node of nodes) {
    const value = awaitedBy(node);
    if (value) {
      const place = `${file}:${tree.getLineAndCharacterOfPosition(value.getStart()).line + 1}`;
      insertions.push([value.getStart(), ` __tokenward.at(${JSON.stringify(place)}, `], [value.end, ')']);
    }
    ts.forEachChild(node, (child) => void nodes.push(child));
  }
  insertions.sort(([a], [b]) => a - b).push([source.length, '']);
  return insertions.map(([at, text], n) => source.slice(insertions[n - 1]?.[0], at) + text).join('');
}
