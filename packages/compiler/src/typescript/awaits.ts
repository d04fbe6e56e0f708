import { ts } from './api.js';
import { findAll, type Project, report } from './project.js';

/** The sandbox runs a bundle that is a script, where only a function's body can wait. */
export function checkAwaits(project: Project, source: ts.SourceFile): void {
  for (const node of findAll(source, (node): node is ts.Node => waits(node))) {
    if (!ts.findAncestor(node, isFunctionBody)) report(project, node, 'top_level_await');
  }
}

function waits(node: ts.Node): boolean {
  if (ts.isForOfStatement(node)) return node.awaitModifier !== undefined;
  if (ts.isVariableDeclarationList(node))
    return (node.flags & ts.NodeFlags.BlockScoped) === ts.NodeFlags.AwaitUsing;
  return ts.isAwaitExpression(node);
}

function isFunctionBody(node: ts.Node): boolean {
  return ts.isFunctionLike(node.parent) && 'body' in node.parent && node.parent.body === node;
}
