import { closed } from '@tokenward/schemas';
import Type, { type Static } from 'typebox';
import { NewKey } from '../identity/keys.schema.js';
import { nullable } from '../platform/http/common.schema.js';

const request = Type.String({
  description: "The last part of the consent page's path.",
  minLength: 1,
  maxLength: 100,
});

export const ClientRequestId = closed({ request });
export type ClientRequestId = Static<typeof ClientRequestId>;

export const ClientRequest = Type.Object({
  name: nullable(Type.String({ description: 'What the client calls itself. Nobody has checked it.' })),
  document_host: nullable(
    Type.String({ description: 'The host that serves its Client ID Metadata Document.' }),
  ),
  redirect_host: Type.String({
    description: "Who gets the access: a host, or an address in an app's own scheme.",
  }),
  redirect_kind: Type.Enum(['web', 'loopback', 'app']),
});
export type ClientRequest = Static<typeof ClientRequest>;

export const ClientApproval = closed({ request, actions: NewKey.properties.actions });
export type ClientApproval = Static<typeof ClientApproval>;

export const ClientRedirect = Type.Object({
  url: Type.String({ description: 'Where the browser takes the answer to the client.' }),
});
export type ClientRedirect = Static<typeof ClientRedirect>;
