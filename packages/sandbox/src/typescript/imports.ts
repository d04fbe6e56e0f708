// How one file of a project names another: the same rule for checking the project and for running it.
import { posix } from 'node:path';

export function isRelative(name: string): boolean {
  return /^\.\.?(\/|$)/.test(name);
}

/** The project's own file that `name` means in the file `from`, if there is one. */
export function importedFile(
  name: string,
  from: string,
  files: ReadonlyMap<string, unknown>,
): string | undefined {
  if (!isRelative(name)) return undefined;
  const path = posix.join(posix.dirname(from), name);
  return [`${path.replace(/\.[jt]s$/, '')}.ts`, posix.join(path, 'index.ts')].find((file) => files.has(file));
}

/** The name of the package that a file under `.libraries/` belongs to. */
export function packageOf(file: string): string {
  return /.*(?:^\.libraries|\/node_modules)\/((?:@[^/]+\/)?[^/]+)/s.exec(file)?.[1] ?? file;
}
