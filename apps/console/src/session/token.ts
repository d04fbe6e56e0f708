// The token is in localStorage, which only this origin can read and all its tabs share. A cookie would also go to
// whatever program serves another port of this host.

const KEY = 'tokenward-session';

export const sessionToken = () => localStorage.getItem(KEY);

export function setSessionToken(token: string | null): void {
  if (token) localStorage.setItem(KEY, token);
  else localStorage.removeItem(KEY);
  // The browser tells only the other tabs.
  dispatchEvent(new StorageEvent('storage', { key: KEY }));
}

/** Calls `listener` when any tab signs in or out. Returns the function that stops it. */
export function onSessionChange(listener: () => void): () => void {
  // The key is null when the whole storage was cleared.
  const onStorage = ({ key }: StorageEvent) => (key === KEY || key === null) && listener();
  addEventListener('storage', onStorage);
  return () => removeEventListener('storage', onStorage);
}
