import { closed } from '@tokenward/schemas';
import Type, { type Static } from 'typebox';
import { AnyObject, Label, Name } from '../platform/http/common.schema.js';

export const Email = Type.String({
  maxLength: 254,
  pattern: '^[^\\s@\\p{C}]+@[^\\s@\\p{C}]+$',
  'x-tidy': 'lowercase',
  'x-expected': 'an address such as name@example.com',
});
export const Password = Type.String({ maxLength: 1024 });
export const NewPassword = Type.String({ minLength: 12, maxLength: 1024 });
export const Code = Type.String({ maxLength: 16, 'x-tidy': 'digits' });
const RoleName = Type.Enum(['owner', 'member', 'user']);

/** Without the one that is needed, the answer is `factor_required`, with `factors` and any `passkey_options`. */
export const SECOND_FACTOR = { code: Type.Optional(Code), assertion: Type.Optional(AnyObject) };

/** What the caller was given when they began a flow. */
export const FlowSecret = Type.String({ maxLength: 128 });

/** Someone with no password gives `sign_in`, the secret of a fresh sign-in that they have completed, or a passkey. */
export const PROOF = {
  password: Type.Optional(Password),
  sign_in: Type.Optional(FlowSecret),
  ...SECOND_FACTOR,
};

const Device = Type.Optional(
  Type.String({
    description:
      "A secret that the browser made up and keeps. Once it has signed in, others' wrong passwords do not lock it out.",
    minLength: 32,
    maxLength: 128,
  }),
);

export const SignIn = closed({
  email: Email,
  password: Password,
  ...SECOND_FACTOR,
  device: Device,
  stored: Type.Optional(
    Type.Boolean({
      description:
        'For a token that will be kept in a file. It lasts longer and cannot answer for the person.',
    }),
  ),
});
export type SignIn = Static<typeof SignIn>;

export const Session = Type.Object({ token: Type.String(), expires_at: Type.String() });
export type Session = Static<typeof Session>;

export const InvitationToken = closed({ token: Type.String({ maxLength: 128, 'x-tidy': 'trim' }) });

export const Acceptance = closed({
  ...InvitationToken.properties,
  email: Email,
  password: NewPassword,
  ...SECOND_FACTOR,
  device: Device,
});
export type Acceptance = Static<typeof Acceptance>;

export const Joined = Type.Object({ ...Session.properties, workspace: Type.String() });
export type Joined = Static<typeof Joined>;

export const NewWorkspace = closed({ id: Name, name: Type.Optional(Label) });
export type NewWorkspace = Static<typeof NewWorkspace>;

export const WorkspaceName = closed({ name: Label });

export const Workspace = Type.Object({
  id: Type.String(),
  name: Type.String(),
  role: RoleName,
  paused: Type.Boolean(),
});
export type Workspace = Static<typeof Workspace>;

export const Me = Type.Object({
  id: Type.String(),
  email: Type.String(),
  operator: Type.Boolean(),
  sso: Type.Boolean({ description: 'They sign in through the OpenID provider, and have no password.' }),
  stored: Type.Boolean({ description: 'The calling token is a stored one, and not a session.' }),
  version: Type.String({ description: "Tokenward's." }),
  workspaces: Type.Array(Workspace),
});
export type Me = Static<typeof Me>;

export const Member = Type.Object({ id: Type.String(), email: Type.String(), role: RoleName });
export type Member = Static<typeof Member>;

export const AsRole = closed({ role: RoleName });
export type AsRole = Static<typeof AsRole>;

export const Invitation = Type.Object({ id: Type.String(), role: RoleName, expires_at: Type.String() });
export type Invitation = Static<typeof Invitation>;

export const InvitationLink = Type.Object({
  url: Type.String({ description: 'Shown only here. It works once, for three days.' }),
});

export const NewOperator = closed({ email: Email });

export const Operator = Type.Object({ id: Type.String(), email: Type.String() });
export type Operator = Static<typeof Operator>;
