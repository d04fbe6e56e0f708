import { closed } from '@tokenward/schemas';
import Type, { type Static } from 'typebox';
import { AnyObject, Label } from '../platform/http/common.schema.js';
import { Code, NewPassword, Password, PROOF } from './people.schema.js';

export const FactorChange = closed(PROOF);
export type FactorChange = Static<typeof FactorChange>;

export const PasswordChange = closed({ password: Password, new_password: NewPassword });
export type PasswordChange = Static<typeof PasswordChange>;

export const FirstCode = closed({ code: Code });
export const TotpSecret = Type.Object({ uri: Type.String(), secret: Type.String() });

export const NewPasskey = closed({ name: Label, credential: AnyObject });
export type NewPasskey = Static<typeof NewPasskey>;

export const PasskeyRemoval = closed({
  ...FactorChange.properties,
  id: Type.String({ maxLength: 1400, pattern: '^[\\w-]+$', 'x-expected': 'the id of a passkey' }),
});
export type PasskeyRemoval = Static<typeof PasskeyRemoval>;

export const Enrolled = Type.Object({
  totp: Type.Boolean(),
  passkeys: Type.Array(Type.Object({ id: Type.String(), name: Type.String(), created_at: Type.String() })),
});
export type Enrolled = Static<typeof Enrolled>;
