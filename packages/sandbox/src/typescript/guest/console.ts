const LEVELS = ['log', 'info', 'warn', 'error', 'debug', 'trace', 'dir', 'table', 'group', 'groupCollapsed'];
const SILENT = ['groupEnd', 'time', 'timeEnd', 'timeLog', 'count', 'countReset'];

function readable(_name: string, value: unknown): unknown {
  if (value instanceof Map || value instanceof Set) return [...value];
  return value instanceof Error || typeof value === 'bigint' ? String(value) : value;
}

function show(value: unknown): string {
  if (typeof value !== 'object' || value === null || value instanceof Error) return String(value);
  try {
    return JSON.stringify(value, readable);
  } catch {
    return Object.prototype.toString.call(value);
  }
}

export function createConsole(write: (text: string) => void): object {
  function print(...values: unknown[]): void {
    if (typeof values[0] === 'string' && values.length > 1)
      values[0] = values[0].replace(/%[sdifoOj]/g, (mark) =>
        values.length > 1 ? show(values.splice(1, 1)[0]) : mark,
      );
    write(`${values.map(show).join(' ')}\n`);
  }
  return {
    ...Object.fromEntries(LEVELS.map((name) => [name, print])),
    ...Object.fromEntries(SILENT.map((name) => [name, () => undefined])),
    assert: (holds: unknown, ...values: unknown[]) => void (holds || print('Assertion failed:', ...values)),
  };
}
