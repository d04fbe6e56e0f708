import { toHex } from '../platform.js';
import { fillRandom } from '../random.js';
import { Blob, File } from './blob.js';

type Value = string | File;
type Entry = [name: string, value: Value];

function entryOf(name: unknown, value: unknown, filename?: string): Entry {
  if (!(value instanceof Blob)) {
    // As text, another library's blob would be sent as "[object Blob]".
    if (filename !== undefined || /^(Blob|File)$/.test(Object(value)[Symbol.toStringTag]))
      throw new TypeError("a form's file must be a Blob or a File");
    return [String(name), String(value)];
  }
  if (value instanceof File && filename === undefined) return [String(name), value];
  return [String(name), new File([value], filename ?? 'blob', { type: value.type })];
}

export class FormData {
  #entries: Entry[] = [];

  append(name: unknown, value: unknown, filename?: string): void {
    this.#entries.push(entryOf(name, value, filename));
  }

  set(name: unknown, value: unknown, filename?: string): void {
    const entry = entryOf(name, value, filename);
    const first = this.#entries.findIndex(([each]) => each === entry[0]);
    this.delete(name);
    this.#entries.splice(first < 0 ? Infinity : first, 0, entry);
  }

  delete(name: unknown): void {
    this.#entries = this.#entries.filter(([each]) => each !== String(name));
  }

  has(name: unknown): boolean {
    return this.getAll(name).length > 0;
  }

  get(name: unknown): Value | null {
    return this.getAll(name)[0] ?? null;
  }

  getAll(name: unknown): Value[] {
    return this.#entries.filter(([each]) => each === String(name)).map(([, value]) => value);
  }

  forEach(callback: (value: Value, name: string, form: this) => void, self?: unknown): void {
    for (const [name, value] of this) callback.call(self, value, name, this);
  }

  entries(): IterableIterator<Entry> {
    return this.#entries.map((entry): Entry => [...entry]).values();
  }

  keys(): IterableIterator<string> {
    return this.#entries.map(([name]) => name).values();
  }

  values(): IterableIterator<Value> {
    return this.#entries.map(([, value]) => value).values();
  }

  [Symbol.iterator](): IterableIterator<Entry> {
    return this.entries();
  }
}

const withCrlf = (text: string): string => text.replace(/\r\n?|\n/g, '\r\n');
const quoted = (text: string): string => `"${text.replace(/["\r\n]/g, encodeURIComponent)}"`;

/** As the HTML standard encodes `multipart/form-data`. */
export function toMultipart(form: FormData): Blob {
  const boundary = `----formdata-${toHex(fillRandom(new Uint8Array(16)))}`;
  const parts = [...form].flatMap(([name, value]) => {
    const head = `--${boundary}\r\nContent-Disposition: form-data; name=${quoted(withCrlf(name))}`;
    if (typeof value === 'string') return `${head}\r\n\r\n${withCrlf(value)}\r\n`;
    const type = value.type || 'application/octet-stream';
    return [`${head}; filename=${quoted(value.name)}\r\nContent-Type: ${type}\r\n\r\n`, value, '\r\n'];
  });
  return new Blob([...parts, `--${boundary}--\r\n`], { type: `multipart/form-data; boundary=${boundary}` });
}
