import type { Member } from '@tokenward/api';
import { confirm } from '../ask.js';
import { Exit } from '../terminal.js';
import { dataOf, namingValue, W } from './api.js';
import { type ClientOptions, signedIn } from './login.js';
import { collect, list, type ListOptions, report, reveal, section, show } from './output.js';
import { asPerson, type ChangeOptions } from './person.js';
import { connectionLine, forgottenLines } from './revocations.js';

type Role = Member['role'];

export function pickPerson<Person extends { id: string; email: string }>(
  people: Person[],
  who: string,
  where: string,
): Person {
  const found = people.find(({ id, email }) => [id, email].includes(who.toLowerCase()));
  if (!found) throw new Exit(1, `There is no ${who} ${where}.`);
  return found;
}

/** By email, or by id. */
export async function findPerson(who: string, options: ClientOptions): Promise<Member> {
  const { api, path } = signedIn(options);
  const q = who.includes('@') ? who : undefined;
  const { items } = await collect({}, (page) =>
    api.GET(`${W}/people`, { params: { path, query: { ...page, q } } }),
  );
  return pickPerson(items, who, `in ${path.workspace}`);
}

export function listPeople(options: ListOptions & { search?: string }): Promise<void> {
  const { api, path } = signedIn(options);
  return list(
    options,
    (page) => api.GET(`${W}/people`, { params: { path, query: { ...page, q: options.search } } }),
    {
      ID: ({ id }) => id,
      EMAIL: ({ email }) => email,
      ROLE: ({ role }) => role,
    },
  );
}

export async function setRole(who: string, role: Role, options: ChangeOptions): Promise<void> {
  const { id, email } = await findPerson(who, options);
  await asPerson(options, (api, path) =>
    api.PUT(`${W}/people/{id}`, { params: { path: { ...path, id } }, body: { role } }),
  );
  report(options, { id, email, role }, `${email} has the role ${role}.`);
}

export async function removePerson(who: string, options: ChangeOptions): Promise<void> {
  const { id, email } = await findPerson(who, options);
  await confirm(`Remove ${email}? Their keys, requests and personal connections end.`, options);
  const left = await asPerson(options, (api, path) =>
    dataOf(api.DELETE(`${W}/people/{id}`, { params: { path: { ...path, id } } })),
  );
  report(
    options,
    { id, email, removed: true, ...left },
    `Removed ${email}.`,
    ...section('These shared connections that they made stay:', left.shared.map(connectionLine)),
    ...forgottenLines(left.forgotten),
    ...section(
      'These Assistants have no approver left. Name one with `tokenward assistants approvers`:',
      left.without_approvers,
    ),
  );
}

export async function invite(options: ChangeOptions & { role: Role }): Promise<void> {
  const { role } = options;
  const link = await asPerson(options, (api, path) =>
    dataOf(api.POST(`${W}/invitations`, { params: { path }, body: { role } })),
  );
  reveal(
    options,
    link,
    `This link works once, for three days, and gives whoever has it the role ${role}:`,
    link.url,
  );
}

export function listInvitations(options: ListOptions & ChangeOptions): Promise<void> {
  return asPerson(options, (api, path) =>
    list(options, (query) => api.GET(`${W}/invitations`, { params: { path, query } }), {
      ID: ({ id }) => id,
      ROLE: ({ role }) => role,
      EXPIRES: ({ expires_at }) => expires_at,
    }),
  );
}

export async function withdraw(invitation: string, options: ChangeOptions): Promise<void> {
  await confirm('Withdraw the invitation?', options);
  await asPerson(options, (api, path) =>
    api.DELETE(`${W}/invitations/{invitation}`, { params: { path: { ...path, invitation } } }),
  );
  report(options, { id: invitation, withdrawn: true }, 'Withdrawn.');
}

export async function showDomains(options: ClientOptions): Promise<void> {
  const { api, path } = signedIn(options);
  const { domains } = await dataOf(api.GET(`${W}/domains`, { params: { path } }));
  show(options, { domains }, { Domains: domains.length > 0 ? domains : 'none' });
}

export async function setDomains(domains: string[], options: ChangeOptions): Promise<void> {
  const who = domains.length > 0 ? `anyone at ${domains.join(', ')}` : 'nobody';
  await confirm(`Let ${who} join by single sign-on, with no invitation?`, options);
  await asPerson(options, (api, path) =>
    api.PUT(`${W}/domains`, { params: { path }, body: { domains } }),
  ).catch(namingValue('domains', domains));
  report(options, { domains }, `Now ${who} joins by single sign-on.`);
}
