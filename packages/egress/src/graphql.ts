import type { Json } from '@tokenward/contracts';
import { plainJson } from '@tokenward/schemas';
import { parse } from 'graphql/language/parser.js';
import type { ParsedCall } from './frame.js';

const MAX_TOKENS = 50_000;
/** Any other, such as a stored query's hash, could name a mutation. */
const MEMBERS = ['query', 'variables', 'operationName'];

/** Whether a call to a GraphQL route holds only queries. What is in any doubt is a write. */
export function onlyQueries({ url, headers, body }: ParsedCall): boolean {
  const requests = [plainJson(headers, body)].flat();
  return url.search === '' && requests.length > 0 && requests.every(isQuery);
}

function isQuery(request: Json | undefined): boolean {
  if (typeof request !== 'object' || request === null || Array.isArray(request)) return false;
  if (typeof request.query !== 'string' || !Object.keys(request).every((name) => MEMBERS.includes(name)))
    return false;
  // Servers disagree on whether a lone carriage return ends a comment.
  if (/\r(?!\n)|[\u0085\u2028\u2029]/.test(request.query)) return false;
  try {
    return parse(request.query, { noLocation: true, maxTokens: MAX_TOKENS }).definitions.every(
      (definition) =>
        definition.kind === 'FragmentDefinition' ||
        (definition.kind === 'OperationDefinition' && definition.operation === 'query'),
    );
  } catch {
    return false;
  }
}
