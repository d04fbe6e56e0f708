import { closed } from '@tokenward/schemas';
import Type, { type Static } from 'typebox';
import { nullable } from '../platform/http/common.schema.js';
import { FlowSecret, InvitationToken, PROOF, SECOND_FACTOR, Session } from './people.schema.js';

export const SingleSignOn = Type.Object({
  provider: nullable(Type.String({ description: "The OpenID provider's host, if one is set." })),
});

export const Flow = Type.Object({
  url: Type.String({ description: 'Where the browser goes. The provider sends it back to /sso/callback.' }),
  secret: Type.String({ description: 'To keep until then. It must never be put in a URL.' }),
});
export type Flow = Static<typeof Flow>;

export const FlowReturn = closed({
  secret: FlowSecret,
  query: Type.String({ description: 'The query that the browser came back with.', maxLength: 8192 }),
});
export type FlowReturn = Static<typeof FlowReturn>;

export const SsoSignIn = closed({
  ...FlowReturn.properties,
  invitation: Type.Optional(InvitationToken.properties.token),
  ...SECOND_FACTOR,
});
export type SsoSignIn = Static<typeof SsoSignIn>;

export const Domains = closed({
  domains: Type.Array(
    Type.String({
      maxLength: 253,
      pattern: '^[a-z0-9-]+(\\.[a-z0-9-]+)+$',
      'x-tidy': 'lowercase',
      'x-expected': 'a domain such as example.com',
    }),
    { maxItems: 50 },
  ),
});

export const NewTerminalSignIn = closed({
  stored: Type.Boolean({ description: 'For a token to keep in a file, and not a session of a few minutes.' }),
});

export const TerminalSignIn = Type.Object({
  url: Type.String({ description: 'Where the person types `user_code`.' }),
  user_code: Type.String(),
  secret: Type.String(),
});
export type TerminalSignIn = Static<typeof TerminalSignIn>;

export const TerminalCode = closed({
  user_code: Type.String({
    pattern: '^[A-Za-z]{4}[ -]?[A-Za-z]{4}$',
    'x-tidy': 'trim',
    'x-expected': 'the eight letters that the terminal shows',
  }),
});

export const TerminalRequest = Type.Object({ stored: Type.Boolean(), address: Type.String() });
export type TerminalRequest = Static<typeof TerminalRequest>;

export const TerminalConfirmation = closed({ ...TerminalCode.properties, ...PROOF });
export type TerminalConfirmation = Static<typeof TerminalConfirmation>;

export const TerminalSecret = closed({ secret: FlowSecret });

export const TerminalOutcome = Type.Object({ session: nullable(Session) });
