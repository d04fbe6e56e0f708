import Type, { type TSchema } from 'typebox';

export const UUID = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/;
export const NAME = /^[a-z0-9][a-z0-9_-]{0,63}$/;

export const Uuid = Type.String({ pattern: UUID.source });
export const Name = Type.String({ pattern: NAME.source });
export const Digest = Type.String({ pattern: '^[0-9a-f]{64}$' });
export const Time = Type.String({
  description: 'ISO 8601, with a zone.',
  pattern: '^\\d{4}-\\d\\d-\\d\\dT\\d\\d:\\d\\d(:\\d\\d(\\.\\d+)?)?(Z|[+-]\\d\\d:\\d\\d)$',
});
export const Label = Type.String({ minLength: 1, maxLength: 80, pattern: '^\\P{C}+$' });
export const Strings = Type.Array(Type.String());
export const AnyObject = Type.Record(Type.String(), Type.Unknown());

export function nullable<S extends TSchema>(schema: S) {
  return Type.Union([schema, Type.Null()]);
}
