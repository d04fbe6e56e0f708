// The same flows again, with axe at each `expectAccessible`.
process.env.SLOW = '1';
await import('./console.spec.js');

export {};
