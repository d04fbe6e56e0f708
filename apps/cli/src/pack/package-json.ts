import type { Checked, Diagnostic, ProjectFiles } from '@tokenward/contracts';
import { isTable } from '@tokenward/schemas';
import { posix } from 'node:path';
import validRange from 'semver/ranges/valid.js';

const PACKAGE_JSON = 'package.json';
/** The sandbox has its own SDK, and is not Node. */
export const NOT_PACKED = ['@tokenward/sdk', '@types/node'];

const NAME = /^(@\w[\w.~-]*\/)?\w[\w.~-]*$/;
const TAG = /^[a-z][\w-]*$/i;
const ALIAS = /^npm:(?:@[^/]+\/)?[^@]+@?/;

export interface Dependency {
  name: string;
  spec: string;
  line: number;
  /** Set if it is a folder or a tarball of the project. */
  path?: string;
}

export interface Wanted {
  dependencies: Dependency[];
  overrides: unknown;
}

export const isPackageName = (name: string): boolean => NAME.test(name);

/** The versions or the tag that `spec` asks a registry for. Nothing, if it names git, a URL or a path. */
export function versionsOf(spec: string): string | undefined {
  const versions = spec.replace(ALIAS, '');
  return validRange(versions) !== null || TAG.test(versions) ? versions : undefined;
}

export const dependencyFault = (line: number, code: string, message: string): Diagnostic => ({
  file: PACKAGE_JSON,
  line,
  code,
  message,
});

/** The project's `dependencies`, and their types among its `devDependencies`. */
export function readPackageJson(files: ProjectFiles): Checked<Wanted> {
  const source = files.has(PACKAGE_JSON) ? new TextDecoder().decode(files.get(PACKAGE_JSON)) : '{}';
  const lineAt = (offset: number) => source.slice(0, Math.max(0, offset)).split('\n').length;
  const lineOf = (name: string) =>
    lineAt(source.indexOf(JSON.stringify(name), source.search(/"(dev)?[dD]ependencies"|"overrides"/)));
  const refuse = (line: number, message: string) => ({
    ok: false as const,
    diagnostics: [dependencyFault(line, 'dependencies_invalid', message)],
  });

  let json: unknown;
  try {
    json = JSON.parse(source);
  } catch (error) {
    const { message } = error as Error;
    return refuse(lineAt(Number(/position (\d+)/.exec(message)?.[1] ?? 0)), `this is not JSON: ${message}`);
  }
  const { dependencies = {}, devDependencies = {}, overrides = {} } = isTable(json) ? json : {};
  if (!isTable(dependencies) || !isTable(devDependencies))
    return refuse(lineOf('dependencies'), 'dependencies are written as in `{ "zod": "^4.1.0" }`');

  const types = Object.keys(dependencies).map((name) => `@types/${name.replace(/^@(.*)\//, '$1__')}`);
  const listed = Object.entries({
    ...Object.fromEntries(Object.entries(devDependencies).filter(([name]) => types.includes(name))),
    ...dependencies,
  }).filter(([name]) => !NOT_PACKED.includes(name));

  const diagnostics: Diagnostic[] = [];
  const refuseSource = (name: string) =>
    diagnostics.push(
      dependencyFault(
        lineOf(name),
        'dependency_refused',
        `\`${name}\` comes from git, a URL or a path outside this project; name a release in the registry, or keep a copy in the project and write \`file:PATH\``,
      ),
    );
  const found = listed.map(([name, written]): Dependency => {
    const spec = String(written);
    const dependency = { name, spec, line: lineOf(name) };
    if (!isPackageName(name))
      diagnostics.push(
        dependencyFault(
          dependency.line,
          'dependencies_invalid',
          `${JSON.stringify(name)} is no package's name`,
        ),
      );
    if (versionsOf(spec) !== undefined) return dependency;
    const path = posix.normalize(spec.replace(/^file:/, '')).replace(/\/$/, '');
    if (!files.has(path) && !files.has(`${path}/${PACKAGE_JSON}`)) refuseSource(name);
    return { ...dependency, path };
  });
  JSON.stringify(overrides, (name, value: unknown) => {
    if (typeof value === 'string' && !value.startsWith('$') && versionsOf(value) === undefined)
      refuseSource(name);
    return value;
  });
  return diagnostics.length > 0
    ? { ok: false, diagnostics }
    : { ok: true, value: { dependencies: found, overrides } };
}
