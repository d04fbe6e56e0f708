import { type ActionContract, isAuthorization, type Manifest } from '@tokenward/contracts';
import type { CatalogView } from './manifest.js';
import { own } from './pointer.js';
import { quote } from './text.js';

/** Why every write that a mutating format 1 Action makes with its Integrations will be refused, and the mend. */
export function neverWrites(
  action: ActionContract,
  manifest: Manifest,
  catalog: CatalogView,
): string | undefined {
  if (action.effect !== 'mutating' || action.integrations.length === 0 || action.stored_inputs.length > 0)
    return undefined;
  const gates = new Set(
    action.integrations
      .flatMap(
        (id) =>
          own(manifest.integrations, id)?.scopes.map((scope) => own(catalog.get(id)?.scopes, scope)) ?? [],
      )
      .flatMap((scope) => scope?.routes ?? [])
      .flatMap(({ authorization }) => authorization ?? []),
  );
  const held = action.human_requests.find(isAuthorization);
  if (held && (gates.has(held) || gates.has('approval'))) return undefined;

  const mend =
    gates.size === 0
      ? 'no scope in the manifest opens a write; declare one that does'
      : `in format 1 it must first declare and request ${[...gates].sort().map(quote).join(' or ')}; do that, or set \`spec = 2\`, where a person approves the writes themselves`;
  return `${quote(action.id)} can never write to ${action.integrations.join(' or ')}: ${mend}. If it only reads, make its effect \`read_only\``;
}
