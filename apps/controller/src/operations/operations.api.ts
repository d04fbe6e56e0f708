import { OPERATION_STATUSES } from '@tokenward/contracts';
import { closed } from '@tokenward/schemas';
import Type, { type Static } from 'typebox';
import { Limit } from '../http/paging.js';
import { AnyObject, Name, Uuid } from '../http/shapes.js';

const Status = Type.Enum([...OPERATION_STATUSES]);

export const NewOperation = closed({ assistant: Name, action: Name, input: Type.Unknown() });
export type NewOperation = Static<typeof NewOperation>;

export const OperationQuery = closed({
  status: Type.Optional(Status),
  assistant: Type.Optional(Name),
  action: Type.Optional(Name),
  cursor: Type.Optional(Uuid),
  limit: Limit,
});
export type OperationQuery = Static<typeof OperationQuery>;

export const Operation = Type.Object({
  id: Type.String(),
  assistant: Type.String(),
  action: Type.String(),
  status: Status,
  input: AnyObject,
  result: Type.Optional(AnyObject),
  error: Type.Optional(Type.Object({ code: Type.String(), message: Type.String() })),
  attempts: Type.Integer(),
  created_at: Type.String(),
  updated_at: Type.String(),
});
export type Operation = Static<typeof Operation>;
