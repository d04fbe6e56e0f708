/** The data folder cannot be opened. The message is one line, meant for the person who started the program. */
export class DataFolderError extends Error {
  override name = 'DataFolderError';
}

/** Node and PostgreSQL both use these words. A PostgreSQL that fails to start gives no code to go by. */
export function isDiskFull(error: unknown): boolean {
  return /no space left on device/i.test(String(error));
}

/** What went wrong, in one line. */
export function reasonOf(error: unknown): string {
  const text = String(error)
    .replace(/^\w*Error: /, '')
    .replace(/\s+/g, ' ')
    .replace(/\.$/, '');
  return isDiskFull(error) ? `the disk is full (${text})` : text;
}
