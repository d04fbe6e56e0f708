import type { Actor, AuditEvent } from './audit.js';
import type { ActionContract } from './contract.js';
import type { StoredInput } from './manifest.js';
import type { EndReport } from './messages.js';
import type { Write, WriteOutcome } from './operation.js';
import type { OperationRecord } from './plan.js';
import type { McpListing } from './remote.js';

// The internal APIs, by which the apps call each other. Each takes a JSON POST with the secret of the two apps as its bearer.

/** A provider that an operator has stored. */
export interface StoredProvider {
  id: string;
  digest: string;
  /** The JSON text of a provider's file. */
  definition: string;
}

/** The `owner_id` of a credential that is no one person's. */
export const SHARED = '';

/** Whose a credential is: an installed Assistant's, for everybody or for one person. */
export interface Holder {
  workspace_id: string;
  assistant: string;
  owner_id: string;
}

/** Team to the broker. */
export interface BrokerApiForTeam {
  '/team/providers': { body: object; reply: { stored: StoredProvider[] } };
  /** 409 `credential_missing` when a person must connect again; 503 `provider_unavailable` when a retry may help. */
  '/team/token': {
    body: {
      grant: string;
      provider: string;
      /** The `generation` of a token that the provider has just called dead. */
      dead_generation?: number;
    };
    reply: {
      access_token: string;
      /** It is placed as the catalog's `token` says. Any other is a bearer. */
      pasted: boolean;
      generation: number;
      granted_scopes: string[];
      /** The write routes that a person has confirmed are those whose `since` is at most this. */
      routes_version: number;
    };
  };
  /** 409 `credential_missing` when the value that the grant names is gone. */
  '/team/stored-input': {
    body: { grant: string; name: string };
    reply: { value: string };
  };
}

/** The Controller to the broker. Scopes are the manifest's ids throughout. */
export interface BrokerApiForController {
  /** Without a `definition` it removes one. 409 `provider_in_use` if that would cost credentials, unless `disconnect`. */
  '/controller/providers/set': {
    body: { provider: string; definition?: string; disconnect: boolean; actor: Actor };
    reply: { ended: { workspace_id: string; assistant: string }[] };
  };
  '/controller/clients/put': {
    body: {
      provider: string;
      client_id: string;
      /** Without it, the same client keeps its secret. */
      client_secret?: string;
      enabled_scopes?: string[];
      actor: Actor;
    };
    reply: { enabled_scopes: string[] };
  };
  '/controller/scopes/put': {
    body: { provider: string; enabled_scopes: string[]; actor: Actor };
    reply: object;
  };
  /** It ends the provider's OAuth connections. */
  '/controller/clients/remove': {
    body: { provider: string; actor: Actor };
    reply: { ended: { workspace_id: string; assistant: string }[] };
  };
  /** 409 `client_not_configured` or `scope_not_enabled`. */
  '/controller/consents/begin': {
    body: Holder & {
      /** The version that the person saw. Refused if another is installed. */
      digest: string;
      provider: string;
      scopes: string[];
      /** Whether a scope that the operator has not enabled stops the consent. Otherwise it is left out. */
      whole: boolean;
      person_id: string;
      redirect_uri: string;
    };
    reply: { url: string };
  };
  /** 400 `invalid_state` or `consent_denied`; 502 `provider_error`; 503 `provider_unavailable`. */
  '/controller/consents/complete': {
    body: {
      actor: Actor;
      /** The callback's query string. */
      query: string;
      /** It came to the callback of remote MCP servers. */
      remote?: boolean;
    };
    reply: { workspace_id: string; assistant: string; provider: string; missing_scopes: string[] };
  };
  /** 422 `invalid_request` or `token_refused`; 503 `provider_unavailable`. An earlier connection then stays. */
  '/controller/connections/paste': {
    body: Holder & {
      /** The version that the person saw. Refused if another is installed. */
      digest: string;
      provider: string;
      scopes: string[];
      /** As it was pasted. */
      token: string;
      /** Turns on the operator's switch for `scopes`. */
      enable_scopes: boolean;
      actor: Actor;
    };
    reply: { verified: boolean; account: string | null; revoke_url?: string };
  };
  /** 422 `token_refused`; 502 `provider_error`; 503 `provider_unavailable`. */
  '/controller/servers/list': {
    body: { url: string; token?: string };
    reply: McpListing;
  };
  /** `revoke_url` is where a person revokes a pasted token. */
  '/controller/connections/revoke': {
    body: Holder & { provider: string; actor: Actor };
    reply: { revoked_at_provider: boolean; revoke_url?: string };
  };
  /** Ends every connection and consent that fits. Their tokens are revoked in the background. */
  '/controller/connections/revoke-all': {
    body: {
      workspace_id: string;
      assistant?: string;
      provider?: string;
      /** One owner's, or with `personal`, those of every person. */
      owner_id?: string;
      personal?: boolean;
      actor: Actor;
    };
    reply: { count: number };
  };
  /** Asks the provider about one connection, now. */
  '/controller/connections/try': {
    body: Holder & { provider: string };
    reply: {
      result: 'works' | 'unverified' | 'refused' | 'no_answer';
      account: string | null;
      detail: string;
    };
  };
  '/controller/connections/confirm-routes': {
    body: Holder & { provider: string; actor: Actor };
    reply: object;
  };
  /** Asks the providers about those of the Assistant's shared connections, and of one person's, that are due for it. */
  '/controller/connections/check': {
    body: Holder;
    reply: object;
  };
  '/controller/connections/dismiss-revocation': {
    body: { workspace_id: string; id: string };
    reply: object;
  };
  /** Replaces any earlier value. */
  '/controller/stored-inputs/seal': {
    body: Holder & {
      /** The version that asked. Refused if another is installed. */
      digest: string;
      name: string;
      placement: string;
      value: string;
      /** For a value that was pasted up front. It is tidied, and tried at `probe` if there is one. */
      pasted?: { input: StoredInput; probe?: string };
      actor: Actor;
    };
    reply: { id: string; verified: boolean };
  };
  '/controller/totp/begin': {
    body: { person_id: string; label: string };
    reply: { uri: string; secret: string };
  };
  /** A right code finishes the enrolment, and `events` commit with it. */
  '/controller/totp/confirm': {
    body: { person_id: string; code: string; events: AuditEvent[] };
    reply: { right: boolean };
  };
  '/controller/totp/check': {
    body: { person_id: string; code: string };
    reply: { right: boolean };
  };
}

/** Team to the Controller. */
export interface ControllerApiForTeam {
  '/team/package': {
    body: { grant: string };
    /** How many pieces its gzip tar has. */
    reply: { parts: number };
  };
  /** The granted Action, from the admitted contract. */
  '/team/action': {
    body: { grant: string };
    reply: { action: ActionContract };
  };
  '/team/package-part': {
    body: { grant: string; position: number };
    reply: { base64: string };
  };
  /** In format 1, only for a grant that holds an authorization. */
  '/team/file': {
    body: { grant: string; id: string };
    reply: { base64: string };
  };
  /** Comes before each write, and stores its audit event. Asking again for the same write changes nothing. */
  '/team/claim': {
    body: {
      grant: string;
      runner_id: string;
      write: Write;
      /** Those of the attempt's events that have not left Team yet. */
      events: AuditEvent[];
    };
    reply: { claimed: boolean };
  };
  '/team/record': {
    body: { grant: string };
    reply: OperationRecord;
  };
  /** Comes after each write of a plan, before the Action sees the reply. */
  '/team/reply': {
    body: { grant: string; runner_id: string; outcome: WriteOutcome; events: AuditEvent[] };
    reply: object;
  };
  /** Like the results queue, it needs no grant: a report that comes late can still tell what became of a write. */
  '/team/report': {
    body: { report: EndReport };
    reply: object;
  };
}
