import { visible } from './text.js';

interface JsonLimits {
  depth: number;
  bytes: number;
  /** The largest magnitude of a number. */
  number: number;
}

/** Why a value is not JSON that every language reads alike, within limits. */
export function jsonProblem(value: unknown, root: string, limits: JsonLimits): string | undefined {
  const tooLarge = `${root} is over ${limits.bytes / 1024} KiB as JSON; make it smaller`;
  const path = [root];
  const at = (problem: string): string => `${path.map((key) => visible(key)).join('.')} ${problem}`;
  // A lower bound on the size, which ends the walk of a huge value early.
  let bytes = 0;

  const visit = (node: unknown): string | undefined => {
    bytes += typeof node === 'string' ? node.length + 1 : 1;
    if (bytes > limits.bytes) return tooLarge;
    switch (typeof node) {
      case 'boolean':
        return undefined;
      case 'string':
        return node.isWellFormed() ? undefined : at('has a lone surrogate; send whole characters');
      case 'number':
        return Math.abs(node) <= limits.number ? undefined : at(`must be a number within ±${limits.number}`);
      case 'object':
        return node === null ? undefined : visitMembers(node);
      default:
        return at('is not a JSON value');
    }
  };

  const visitMembers = (node: object): string | undefined => {
    if (path.length > limits.depth) return `${root} nests over ${limits.depth} levels deep`;
    for (const [key, member] of Array.isArray(node) ? node.entries() : Object.entries(node)) {
      if (member === undefined && typeof key === 'string') continue;
      path.push(String(key));
      const problem = (typeof key === 'string' ? visit(key) : undefined) ?? visit(member);
      if (problem) return problem;
      path.pop();
    }
    return undefined;
  };

  return visit(value) ?? (Buffer.byteLength(JSON.stringify(value)) > limits.bytes ? tooLarge : undefined);
}
