import type { Assistant } from '@tokenward/api';

type Named = Pick<Assistant, 'id' | 'manifest_id'>;

/** The id under which it was installed, if that is not its manifest's. */
export const aliasOf = ({ id, manifest_id }: Named): string | undefined =>
  id === manifest_id ? undefined : id;

/** Two installs of one Assistant have the same name. */
export const titleOf = (assistant: Named & { name: string }): string =>
  aliasOf(assistant) ? `${assistant.name} (${assistant.id})` : assistant.name;

/** The page that chooses a version, or with a `digest` reviews it. */
export function installPage({ digest, as }: { digest?: string; as?: string }): string {
  const query = String(new URLSearchParams({ ...(digest && { digest }), ...(as && { as }) }));
  return query ? `/install?${query}` : '/install';
}
