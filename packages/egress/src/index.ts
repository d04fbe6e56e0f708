export type { Resolver } from './address.js';
export { GuardedClient, type FetchInit, type GuardedClientOptions } from './client.js';
export { placeCredentials, type Credentials } from './credentials.js';
export { containsSecret, replyEchoes } from './echo.js';
export { EgressError, type EgressErrorCode } from './error.js';
export type { IntegrationUse } from './integration-routes.js';
export type { OutboundRequest, Reply } from './messages.js';
export { planCall, type CallContext, type PlannedCall } from './plan.js';
export type { Refusal, RefusalReason } from './refusal.js';
