import { confirm } from '../ask.js';
import { dataOf } from './api.js';
import { signedIn } from './login.js';
import { list, type ListOptions, report } from './output.js';
import { pickPerson } from './people.js';
import { asPerson, type ChangeOptions } from './person.js';

export function listOperators(options: ListOptions): Promise<void> {
  const { api } = signedIn(options);
  return list(options, (query) => api.GET('/v1/operators', { params: { query } }), {
    ID: ({ id }) => id,
    EMAIL: ({ email }) => email,
  });
}

export async function addOperator(email: string, options: ChangeOptions): Promise<void> {
  const added = await asPerson(options, (api) => dataOf(api.POST('/v1/operators', { body: { email } })));
  report(options, added, `${added.email} is an operator.`);
}

export async function removeOperator(who: string, options: ChangeOptions): Promise<void> {
  const { items } = await dataOf(signedIn(options).api.GET('/v1/operators'));
  const { id, email } = pickPerson(items, who, 'among the operators');
  await confirm(`Take the operator's role from ${email}?`, options);
  await asPerson(options, (api) => api.DELETE('/v1/operators/{id}', { params: { path: { id } } }));
  report(options, { id, email, removed: true }, `${email} is no operator any more.`);
}
