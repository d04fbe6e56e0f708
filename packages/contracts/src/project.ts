/** An Assistant's files by their `/`-separated path from the project's root. */
export type ProjectFiles = ReadonlyMap<string, Uint8Array>;

export type SourceLanguage = 'python' | 'typescript';

export const MANIFEST_FILE = 'shimpz.toml';
