import { closed } from '@tokenward/schemas';
import Type, { type Static } from 'typebox';
import { AuditCursor } from '../audit/audit.schema.js';
import { nullable } from '../platform/http/common.schema.js';

const Events = Type.Array(Type.Enum(['request.created', 'operation.ended', 'connection.broken', 'audit']), {
  minItems: 1,
  uniqueItems: true,
});
const Format = Type.Enum(['plain', 'slack']);

const Health = Type.Object({
  delivered_at: nullable(Type.String()),
  last_failure: nullable(Type.Object({ at: Type.String(), message: Type.String() })),
});
export type Health = Static<typeof Health>;

export const NewWebhook = closed({
  url: Type.String({ maxLength: 2048, 'x-tidy': 'trim' }),
  events: Events,
  format: Type.Optional(Format),
  cursor: Type.Optional(AuditCursor),
});
export type NewWebhook = Static<typeof NewWebhook>;

export const Webhook = Type.Object({
  id: Type.String(),
  url: Type.String({ description: "Of Slack's, which is a credential, only the origin." }),
  events: Events,
  format: Format,
  cursor: nullable(
    Type.String({ description: 'With `audit`, the sequence number of the last event that it has taken.' }),
  ),
  ...Health.properties,
  created_at: Type.String(),
});
export type Webhook = Static<typeof Webhook>;

export const CreatedWebhook = Type.Object({
  ...Webhook.properties,
  secret: Type.String({ description: 'Signs each delivery, as Standard Webhooks says. Shown only here.' }),
});
export type CreatedWebhook = Static<typeof CreatedWebhook>;

export const MailChoice = closed({ subscribed: Type.Boolean() });
export type MailChoice = Static<typeof MailChoice>;

export const Mail = Type.Object({
  enabled: Type.Boolean({ description: 'Whether the operator has set a mail server.' }),
  subscribed: Type.Boolean({ description: 'Whether you are mailed when a request waits in this workspace.' }),
  ...Health.properties,
});
export type Mail = Static<typeof Mail>;
