const KEY = 'tokenward-device';

/** This browser's secret, which outlasts its sessions. Others' wrong passwords do not lock out one that has signed in. */
export function deviceSecret(): string {
  const secret = localStorage.getItem(KEY) ?? randomHex(32);
  localStorage.setItem(KEY, secret);
  return secret;
}

function randomHex(bytes: number): string {
  const random = crypto.getRandomValues(new Uint8Array(bytes));
  return Array.from(random, (byte) => byte.toString(16).padStart(2, '0')).join('');
}
