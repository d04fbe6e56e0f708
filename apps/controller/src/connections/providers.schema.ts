import { closed } from '@tokenward/schemas';
import Type, { type Static } from 'typebox';
import { Mode } from '../assistants/assistants.schema.js';
import { Digest, nullable, Strings } from '../platform/http/common.schema.js';

const PASTED = {
  maxLength: 2048,
  pattern: '^[!-~]*$',
  'x-tidy': 'trim',
  'x-expected': 'as the provider shows it, with no spaces or accents',
};

const ENABLED = { description: 'Write scopes are off unless listed.', maxItems: 64 };

export const OAuthClient = closed({
  client_id: Type.String({ ...PASTED, minLength: 1 }),
  client_secret: Type.Optional(
    Type.String({ ...PASTED, description: 'If it is blank, the same client keeps its saved secret.' }),
  ),
  enabled_scopes: Type.Optional(Type.Array(Type.String({ maxLength: 128 }), ENABLED)),
});
export type OAuthClient = Static<typeof OAuthClient>;

export const EnabledScopes = closed({ enabled_scopes: Type.Array(Type.String({ maxLength: 128 }), ENABLED) });
export type EnabledScopes = Static<typeof EnabledScopes>;

export const Provider = Type.Object({
  id: Type.String(),
  name: Type.String(),
  api_hosts: Strings,
  redirect_uri: Type.String({ description: 'To register with the provider.' }),
  oauth: Type.Boolean(),
  token: nullable(
    Type.Object(
      {
        url: Type.String({ description: 'The page on which a person makes one.' }),
        with_user: Type.Boolean({ description: 'It is given as `USER:TOKEN`.' }),
      },
      { description: 'Null if the provider has no token to paste.' },
    ),
  ),
  scopes: Type.Array(
    Type.Object({
      id: Type.String(),
      description: Type.String(),
      provider_scope: Type.String({ description: "The provider's own name for it." }),
      permissions: Type.Array(Type.String(), { description: 'What to tick for it when making a token.' }),
      writes: Type.Boolean(),
      enabled: Type.Boolean(),
    }),
  ),
  client: nullable(
    Type.Object({
      client_id: Type.String(),
      updated_at: Type.String(),
      connections: Type.Integer({ description: 'Those made with OAuth, in all workspaces.' }),
    }),
  ),
});
export type Provider = Static<typeof Provider>;

export const Revocation = Type.Object({
  id: Type.String(),
  assistant: Type.String(),
  provider: Type.String(),
  provider_name: Type.String(),
  owner: nullable(Type.String({ description: 'The email of the person whose own it was.' })),
  state: Type.Enum(['pending', 'shared', 'manual'], {
    description:
      '`pending` is being tried again. `shared` waits for another connection that may be to the same account. With `manual`, the provider has no way to revoke.',
  }),
  replaced: Type.Boolean({
    description: 'It was connected again since, and removing the app would end that too.',
  }),
  pasted: Type.Boolean({ description: 'It was a pasted token, which only a person revokes.' }),
  apps_url: nullable(
    Type.String({
      description: "The provider's page on which a person removes the app, or revokes the token.",
    }),
  ),
  created_at: Type.String(),
});
export type Revocation = Static<typeof Revocation>;

export const ConsentQuery = closed({
  digest: Type.Optional(
    Type.String({
      ...Digest,
      description: 'The version that the person was shown. If another is installed, 409.',
    }),
  ),
  mode: Type.Optional(
    Type.Enum(Mode.enum, { description: 'The mode that the person was shown. If it has changed, 409.' }),
  ),
});
export type ConsentQuery = Static<typeof ConsentQuery>;
