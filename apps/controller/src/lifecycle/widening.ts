import type { Catalog } from '@tokenward/catalog';
import { type ActionContract, isAuthorization, isPlanned } from '@tokenward/contracts';
import type { Admitted } from '@tokenward/schemas';
import { placementOf } from '../connections/holdings.js';
import { changedTools } from '../assistants/marks.js';
import { declaredReads } from '../assistants/views.js';
import type { CredentialNames } from './replacement.js';
import type { Widening } from './review.schema.js';

type Asking = Pick<Admitted, 'manifest' | 'contract'>;

const beyond = (now: string[], before: string[] = []): string[] =>
  now.filter((item) => !before.includes(item));

/** What `next` asks for that `installed` does not. With nothing installed, that is all it asks for. */
export function widening(installed: Asking | undefined, { manifest, contract }: Asking): Widening {
  const before = new Map(installed?.contract.actions.map((action) => [action.id, action]));
  // An Action can wrongly call itself read-only, and only an Integration's routes would catch that.
  // So a new read-only Action that uses a Stored Input counts as asking for more.
  const isLoosened = (action: ActionContract): boolean => {
    const old = before.get(action.id);
    if (!installed) return false;
    if (!old) return action.effect === 'read_only' && action.stored_inputs.length > 0;
    return (
      // In format 1, an Action with no plan may send a write that nobody has seen.
      (contract.version === 1 &&
        !isPlanned(1, action) &&
        (installed.contract.version === 2 || isPlanned(1, old))) ||
      beyond(action.integrations, old.integrations).length > 0 ||
      beyond(action.stored_inputs, old.stored_inputs).length > 0 ||
      beyond(old.human_requests.filter(isAuthorization), action.human_requests).length > 0
    );
  };
  const remote_tools = changedTools(installed, { contract });
  return {
    hosts: beyond(manifest.network.allowed_hosts, installed?.manifest.network.allowed_hosts),
    scopes: Object.entries(manifest.integrations).flatMap(([provider, { scopes }]) =>
      beyond(scopes, installed?.manifest.integrations[provider]?.scopes).map((scope) => ({
        provider,
        scope,
      })),
    ),
    stored_inputs: Object.keys(manifest.stored_inputs).filter(
      (name) => !installed || placementOf(installed.manifest, name) !== placementOf(manifest, name),
    ),
    reads: beyond(declaredReads(manifest), installed && declaredReads(installed.manifest)),
    mutating_actions: contract.actions
      .filter(({ id, effect }) => effect === 'mutating' && before.get(id)?.effect !== effect)
      .map(({ id }) => id),
    ...(remote_tools.length > 0 && { remote_tools }),
    loosened_actions: contract.actions.filter(isLoosened).map(({ id }) => id),
  };
}

/** The credentials that must not follow from `installed` to `next`: those it drops, or would send further. */
export function leftBehind(installed: Asking, next: Asking | undefined, catalog: Catalog): CredentialNames {
  const asks = next && widening(installed, next);
  const follows = (provider: string): boolean =>
    Boolean(next?.manifest.integrations[provider]) &&
    !asks?.scopes.some((scope) => scope.provider === provider) &&
    !asks?.hosts.some((host) => catalog.get(provider)?.api_hosts.includes(host));
  return {
    providers: Object.keys(installed.manifest.integrations).filter((provider) => !follows(provider)),
    storedInputs: Object.keys(installed.manifest.stored_inputs).filter(
      (name) => !next || placementOf(installed.manifest, name) !== placementOf(next.manifest, name),
    ),
  };
}
