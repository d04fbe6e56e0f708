import type { RuleDraft } from '@tokenward/api';
import { confirm } from '../ask.js';
import { parseInput } from '../terminal.js';
import { dataOf, W } from './api.js';
import { signedIn } from './login.js';
import { list, type ListOptions, report } from './output.js';
import { asPerson, type ChangeOptions, proving } from './person.js';

type Terms = Pick<RuleDraft, 'action' | 'host' | 'method' | 'path' | 'limit'> & {
  key?: string;
  query?: string;
  body?: string;
  expires?: string;
};

export function listRules(options: ListOptions): Promise<void> {
  const { api, path } = signedIn(options);
  return list(options, (query) => api.GET(`${W}/rules`, { params: { path, query } }), {
    ID: ({ id }) => id,
    EFFECT: ({ effect }) => effect,
    COVERS: ({ assistant, action = '*' }) => `${assistant}/${action}`,
    ACTIVE: ({ active }) => active,
    USED: ({ limit, used = 0 }) => limit && `${used} of ${limit.count} in ${limit.seconds} s`,
    BY: ({ created_by, personal }) => `${created_by}${personal ? ' (personal)' : ''}`,
    TERMS: ({ key_id, host, method, path, query, body, expires_at }) =>
      JSON.stringify({ key_id, host, method, path, query, body, expires_at }),
  });
}

export async function createRule(
  effect: RuleDraft['effect'],
  assistant: string,
  options: ChangeOptions & Terms,
): Promise<void> {
  const { action, key: key_id, host, method, path, limit, expires: expires_at } = options;
  // The server checks their shapes.
  const [query, body] = (['query', 'body'] as const).map((name) =>
    options[name] === undefined ? undefined : parseInput(options[name], `--${name}`),
  ) as [RuleDraft['query'], RuleDraft['body']];
  const draft = { effect, assistant, action, key_id, host, method, path, query, body, limit, expires_at };
  const rule = await asPerson(options, (api, path, prover) =>
    proving(prover, (proof) =>
      dataOf(api.POST(`${W}/rules`, { params: { path }, body: { ...draft, ...proof } })),
    ),
  );
  report(options, rule, `Made the rule ${rule.id}.`);
}

export async function deleteRule(id: string, options: ChangeOptions): Promise<void> {
  await confirm(`Delete the rule ${id}?`, options);
  await asPerson(options, (api, path) =>
    api.DELETE(`${W}/rules/{id}`, { params: { path: { ...path, id } } }),
  );
  report(options, { id, deleted: true }, `Deleted ${id}.`);
}
