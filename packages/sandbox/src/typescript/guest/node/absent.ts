const REASONS: [modules: RegExp, reason: string][] = [
  [/^(net|tls|dgram|dns|http2|https?)\b/, 'it opens no socket, and reaches providers only by fetch'],
  [/^(child_process|cluster|worker_threads)\b/, 'it starts no process or thread'],
  [/^fs\b/, 'it has no files; import data as JSON, or take a File as input'],
];

function stub(name: string): object {
  function refuse(): never {
    const reason = REASONS.find(([modules]) => modules.test(name))?.[1];
    throw new Error(`the sandbox has no node:${name}${reason ? `: ${reason}` : ''}`);
  }
  return new Proxy(refuse, {
    get: (target, member) =>
      typeof member === 'symbol' || member in target || /^(then|__esModule)$/.test(member)
        ? Reflect.get(target, member)
        : stub(`${name}.${member}`),
  });
}

/** A module that may be imported and extended, as libraries do with what they seldom use. Any use of it throws. */
export function absent(name: string, present: object = {}): object {
  return Object.setPrototypeOf(present, stub(name)) as object;
}
