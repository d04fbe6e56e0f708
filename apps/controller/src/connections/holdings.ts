import type { ActionContract, Manifest } from '@tokenward/contracts';
import type { Connection, OperationCredential, StoredInput } from '@tokenward/database';
import { canonicalJson, sha256 } from '@tokenward/schemas';
import { isPersonal, type Modes, ownerFor } from '../assistants/policy.js';

type HeldConnection = Pick<Connection, 'id' | 'provider' | 'owner_id' | 'requested_scopes' | 'broken'>;

/** What the vault holds for an Assistant, as far as it takes to choose among its rows for one person, or for none. */
export interface Holdings extends Modes {
  person: string | null;
  connections: HeldConnection[];
  storedInputs: Pick<StoredInput, 'id' | 'name' | 'owner_id' | 'placement'>[];
}

export type Credential = Omit<OperationCredential, 'operation_id'>;

/** Stands for where and how a manifest sends a Stored Input. */
export function placementOf(manifest: Manifest, name: string): string {
  const { host, header, scheme, query, cookie, encoding, hmac, routes } = manifest.stored_inputs[name] ?? {};
  return sha256(canonicalJson({ host, header, scheme, query, cookie, encoding, hmac, routes }));
}

/** The connection in the place that serves this person, whether or not it works. */
export function connectionOf<Held extends Holdings>(
  held: Held,
  provider: string,
): Held['connections'][number] | undefined {
  const owner = ownerFor(held, 'connection', provider, held.person);
  return held.connections.find((row) => row.provider === provider && row.owner_id === owner);
}

/** A connection serves only a manifest that asks for no scope beyond what the person was shown. */
export function serves(manifest: Manifest, { provider, broken, requested_scopes }: HeldConnection): boolean {
  const scopes = manifest.integrations[provider]?.scopes;
  return !broken && scopes !== undefined && scopes.every((scope) => requested_scopes.includes(scope));
}

/** A value serves only the placement that it was given for. */
export function storedInputFor<Held extends Holdings>(
  manifest: Manifest,
  name: string,
  held: Held,
): Held['storedInputs'][number] | undefined {
  const owner = ownerFor(held, 'stored_input', name, held.person);
  const found = held.storedInputs.find((row) => row.name === name && row.owner_id === owner);
  return found && found.placement === placementOf(manifest, name) ? found : undefined;
}

/** Every credential that an Action declares, with the vault's row for it if there is one. */
export function credentialsFor(manifest: Manifest, action: ActionContract, holdings: Holdings): Credential[] {
  const credential = (kind: Credential['kind'], name: string, row?: { id: string }): Credential => ({
    kind,
    name,
    credential_id: row?.id ?? null,
    personal: isPersonal(holdings, kind, name),
  });
  return [
    ...action.integrations.map((name) => {
      const found = connectionOf(holdings, name);
      return credential('connection', name, found && serves(manifest, found) ? found : undefined);
    }),
    ...action.stored_inputs.map((name) =>
      credential('stored_input', name, storedInputFor(manifest, name, holdings)),
    ),
  ];
}

/** Whether the workspace's approvers and rules govern its writes. They do unless all its accounts are personal. */
export const usesShared = (credentials: Pick<Credential, 'personal'>[]): boolean =>
  credentials.length === 0 || credentials.some(({ personal }) => !personal);

export const isSamePlace = (a: Credential, b: Credential): boolean =>
  a.kind === b.kind && a.name === b.name && a.personal === b.personal;

export const unconnected = (credentials: Credential[]): Credential | undefined =>
  credentials.find(({ kind, credential_id }) => kind === 'connection' && !credential_id);
