import type { Contract } from './contract.js';

// The private HTTP routes between the apps. Each takes a JSON POST with the secret of the two apps as its bearer.

/** Team to the broker. */
export interface BrokerTeamDoor {
  /** 409 `credential_missing` when a person must connect again; 503 `provider_unavailable` when a retry may help. */
  '/team/token': {
    body: {
      grant: string;
      provider: string;
      /** The `generation` of a token that the provider has just called dead. */
      dead_generation?: number;
    };
    reply: { access_token: string; generation: number; granted_scopes: string[] };
  };
  /** 409 `credential_missing` when the value that the grant names is gone. */
  '/team/stored-input': {
    body: { grant: string; name: string };
    reply: { value: string };
  };
}

/** The Controller to the broker. Scopes are the manifest's ids throughout. */
export interface BrokerControllerDoor {
  '/controller/clients/put': {
    body: { provider: string; client_id: string; client_secret: string; enabled_scopes?: string[] };
    reply: { enabled_scopes: string[] };
  };
  /** 409 `client_not_configured` or `scope_not_enabled`. */
  '/controller/consents/begin': {
    body: {
      workspace_id: string;
      assistant: string;
      provider: string;
      scopes: string[];
      person_id: string;
      redirect_uri: string;
    };
    reply: { url: string };
  };
  /** 400 `invalid_state` or `consent_denied`; 502 `provider_error`. */
  '/controller/consents/complete': {
    body: { person_id: string; /** The callback's query string. */ query: string };
    reply: { workspace_id: string; assistant: string; provider: string; missing_scopes: string[] };
  };
  '/controller/connections/revoke': {
    body: { workspace_id: string; assistant: string; provider: string; person_id: string };
    reply: { revoked_at_provider: boolean };
  };
  /** Replaces any earlier value. */
  '/controller/stored-inputs/seal': {
    body: { workspace_id: string; assistant: string; name: string; placement: string; value: string };
    reply: { id: string };
  };
  '/controller/totp/begin': {
    body: { person_id: string; label: string };
    reply: { uri: string; secret: string };
  };
  /** With `pending`, a right code finishes the enrolment. */
  '/controller/totp/check': {
    body: { person_id: string; code: string; pending: boolean };
    reply: { right: boolean };
  };
}

/** Team to the Controller. */
export interface ControllerTeamDoor {
  '/team/package': {
    body: { grant: string };
    /** `archive` is base64. `contract` is the admitted one, absent while it is being derived. */
    reply: { archive: string; contract?: Contract };
  };
  /** Only for a grant that holds an authorization. */
  '/team/file': {
    body: { grant: string; id: string };
    reply: { base64: string };
  };
  /** Comes before a call that may write. */
  '/team/claim': {
    body: {
      grant: string;
      runner_id: string;
      /** Whether every write so far, the coming one included, carries the declared idempotency key. */
      keyed: boolean;
    };
    reply: { claimed: boolean };
  };
}
