import type { Checked, Diagnostic, ProjectFiles } from '@tokenward/contracts';
import { isAbsolute, posix, relative, resolve } from 'node:path';
import { parse, TomlError } from 'smol-toml';

const PYPROJECT = 'pyproject.toml';

export interface Dependency {
  /** As an index spells it. */
  name: string;
  line: number;
  /** The requirement. If it names a wheel, only what comes before the `@`. */
  text: string;
  wheel?: { name: string; content: Uint8Array; marker: string };
}

interface Pyproject {
  project?: { dependencies?: unknown };
  tool?: { uv?: { sources?: Record<string, { path?: unknown }> } };
}

/** The sandbox has its own. */
const SDK_NAMES = ['shimpz', 'tokenward-shimpz'];

/** A name with its extras, then a place or versions, then a marker. pip judges the versions and the marker. */
const REQUIREMENT =
  /^(?<head>(?<name>[a-z0-9][\w.-]*)(?: *\[[\w., -]*\])?) *(?:@ *(?<place>\S+) *|[(<>=!~][^;@/\\]*)?(?<marker>;.*)?$/i;
const OWN_FOLDER = /^(?:file:(?:\/\/)?)?(?:\/?(?:\$\{PROJECT_ROOT\}|\{root:uri\})\/)?/;
const WHEEL_NAME = /^[a-z0-9][\w.+!-]*\.whl$/i;

export const normalName = (name: string): string => name.toLowerCase().replace(/[-_.]+/g, '-');

export const dependencyFault = (line: number, code: string, message: string): Diagnostic => ({
  file: PYPROJECT,
  line,
  code,
  message,
});

/** The dependencies of the project in `dir`. Each is a name in an index, or a wheel among `files`. */
export function readDependencies(files: ProjectFiles, dir: string): Checked<Dependency[]> {
  const source = new TextDecoder().decode(files.get(PYPROJECT));
  const refuse = (line: number, message: string) => ({
    ok: false as const,
    diagnostics: [dependencyFault(line, 'dependencies_invalid', message)],
  });
  let pyproject: Pyproject;
  try {
    pyproject = parse(source);
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    return refuse(error.line, error.message.split('\n', 1).join(''));
  }

  const list = Math.max(0, source.search(/^[ \t]*(?:project\.)?"?dependencies"?[ \t]*=/m));
  const lineAt = (offset: number) => source.slice(0, offset).split('\n').length;
  const listed = pyproject.project?.dependencies ?? [];
  if (!Array.isArray(listed) || !listed.every((each) => typeof each === 'string'))
    return refuse(lineAt(list), '`dependencies` must be a list of strings, such as `["httpx>=0.28"]`');

  const sources = new Map(
    Object.entries(pyproject.tool?.uv?.sources ?? {}).map(([name, from]) => [normalName(name), from]),
  );
  const found = listed.map((text) => {
    const offsets = [JSON.stringify(text), `'${text}'`, `"${text.split('"', 1)[0]}`].map((form) =>
      source.indexOf(form, list),
    );
    return toDependency(text.trim(), lineAt(offsets.find((offset) => offset >= 0) ?? list));
  });
  const diagnostics = found.filter((each) => 'code' in each);
  if (diagnostics.length > 0) return { ok: false, diagnostics };
  return {
    ok: true,
    value: found.filter((each) => 'name' in each).filter(({ name }) => !SDK_NAMES.includes(name)),
  };

  function toDependency(text: string, line: number): Dependency | Diagnostic {
    const named = text.endsWith('.whl') && !text.includes('@');
    const parts = REQUIREMENT.exec(named ? `${posix.basename(text).split('-', 1)[0]} @ ${text}` : text);
    const { head = '', name: spelt, place, marker = '' } = parts?.groups ?? {};
    const wheelsOnly =
      'name a release in an index, or keep a wheel in the project and write `NAME @ file:PATH.whl`';
    if (!spelt)
      return dependencyFault(
        line,
        'dependency_refused',
        `${JSON.stringify(text)} is not a requirement; ${wheelsOnly}`,
      );

    const name = normalName(spelt);
    // A name that uv takes from elsewhere could be anybody's in the index.
    if (SDK_NAMES.includes(name) || (!place && !sources.has(name))) return { name, line, text };
    const written = (place ?? String(sources.get(name)?.path)).replace(OWN_FOLDER, '');
    const path = posix.normalize(isAbsolute(written) ? relative(resolve(dir), written) : written);
    const content = files.get(path);
    if (content && WHEEL_NAME.test(posix.basename(path)))
      return { name, line, text: head, wheel: { name: posix.basename(path), content, marker } };
    return dependencyFault(
      line,
      'dependency_refused',
      `\`${name}\` comes from git, a URL or a path that is no wheel of this project, and only wheels are packed; ${wheelsOnly}`,
    );
  }
}
