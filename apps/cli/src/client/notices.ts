import type { Mail, NewWebhook } from '@tokenward/api';
import { confirm } from '../ask.js';
import { dataOf, W } from './api.js';
import { type ClientOptions, signedIn } from './login.js';
import { list, type ListOptions, report, reveal, show } from './output.js';
import { asPerson, type ChangeOptions, readSecret } from './person.js';

const failureOf = ({ last_failure }: Pick<Mail, 'last_failure'>): string | null =>
  last_failure && `${last_failure.at} ${last_failure.message}`;

export function listWebhooks(options: ListOptions & ChangeOptions): Promise<void> {
  return asPerson(options, (api, path) =>
    list(options, (query) => api.GET(`${W}/webhooks`, { params: { path, query } }), {
      ID: ({ id }) => id,
      URL: ({ url }) => url,
      EVENTS: ({ events }) => events,
      FORMAT: ({ format }) => format,
      DELIVERED: ({ delivered_at }) => delivered_at,
      'LAST FAILURE': (hook) => failureOf(hook),
    }),
  );
}

export async function createWebhook(
  given: string,
  options: ChangeOptions & Pick<NewWebhook, 'format'> & { event: NewWebhook['events'] },
): Promise<void> {
  const { secret: url, proof } =
    given === '-' ? await readSecret("The webhook's URL", options) : { secret: given, proof: options };
  const body = { url, events: options.event, format: options.format };
  const made = await asPerson(proof, (api, path) =>
    dataOf(api.POST(`${W}/webhooks`, { params: { path }, body })),
  );
  reveal(options, made, `Made the webhook ${made.id}. Its secret is shown only now:`, made.secret);
}

export async function deleteWebhook(id: string, options: ChangeOptions): Promise<void> {
  await confirm(`Delete the webhook ${id}?`, options);
  await asPerson(options, (api, path) =>
    api.DELETE(`${W}/webhooks/{id}`, { params: { path: { ...path, id } } }),
  );
  report(options, { id, deleted: true }, `Deleted ${id}.`);
}

export async function showMail(options: ClientOptions): Promise<void> {
  const { api, path } = signedIn(options);
  const mail = await dataOf(api.GET(`${W}/mail`, { params: { path } }));
  show(options, mail, {
    'Set up': mail.enabled,
    Subscribed: mail.subscribed,
    Delivered: mail.delivered_at,
    'Last failure': failureOf(mail),
  });
}

const chooseMail = (subscribed: boolean) => async (options: ChangeOptions) => {
  const mail = await asPerson(options, (api, path) =>
    dataOf(api.PUT(`${W}/mail`, { params: { path }, body: { subscribed } })),
  );
  report(
    options,
    mail,
    subscribed ? 'Subscribed.' : 'Unsubscribed.',
    ...(mail.enabled ? [] : ['The operator has not set up mail.']),
  );
};
export const [subscribe, unsubscribe] = [chooseMail(true), chooseMail(false)];
