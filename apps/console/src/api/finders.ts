import { useWorkspace } from '../shell/workspace';
import type { Finder } from '../ui/search';
import { spelledOut } from '../ui/verbatim';
import { api, ok } from './client';

const firstFew = (text: string) => ({ q: text || undefined, limit: '20' });

/** With `own`, only the person's own keys. */
export function useKeyFinder(own = false): Finder {
  const { me, path } = useWorkspace();
  async function find(text: string) {
    const query = { ...firstFew(text), owner: own ? me.id : undefined };
    const { items } = await ok(api.GET('/v1/workspaces/{workspace}/keys', { params: { path, query } }));
    return items.map((key) => {
      const { id, name, owner } = key;
      const hasTwin = items.some((other) => other !== key && other.name === name && other.owner === owner);
      const notes = [owner !== me.email && owner, hasTwin && id.slice(0, 8)].filter(Boolean).join(', ');
      return { value: id, label: spelledOut(notes ? `${name} (${notes})` : name) };
    });
  }
  return { key: ['key-options', path, own], find };
}

export function usePersonFinder(by: 'id' | 'email'): Finder {
  const { path } = useWorkspace();
  async function find(text: string) {
    const params = { path, query: firstFew(text) };
    const { items } = await ok(api.GET('/v1/workspaces/{workspace}/people', { params }));
    return items.map((person) => ({ value: person[by], label: spelledOut(person.email) }));
  }
  return { key: ['person-options', path, by], find };
}

/** Keys and people. A user may list no people, and finds only their own keys. */
export function useActorFinder(): Finder {
  const { isMember, path } = useWorkspace();
  const [keys, people] = [useKeyFinder(), usePersonFinder('id')];
  const find = async (text: string) => (await Promise.all([people.find(text), keys.find(text)])).flat();
  return isMember ? { key: ['actor-options', path], find } : keys;
}
