import type { LibraryFolder } from '@tokenward/archive';
import { type Checked, LIMITS } from '@tokenward/contracts';
import { existsSync, lstatSync, readFileSync, realpathSync } from 'node:fs';
import { dirname, join, sep } from 'node:path';
import satisfies from 'semver/functions/satisfies.js';
import validRange from 'semver/ranges/valid.js';
import { type Dependency, dependencyFault, isPackageName, NOT_PACKED, versionsOf } from './package-json.js';

/** Neither the compiler nor the sandbox reads these. Licences stay. */
const LEFT_OUT =
  /(^|\/)(node_modules|\.(git|github|bin|npmrc|env[^/]*))$|\.(map|flow|node|png|jpg|gif)$|(?<!\.d)\.[cm]?ts$|(?<!licen[cs]e|notice)\.md$/i;

export const MISSING = 'dependency_missing';

interface Manifest {
  version?: string;
  dependencies?: Record<string, string>;
  optionalDependencies?: Record<string, string>;
  peerDependencies?: Record<string, string>;
  peerDependenciesMeta?: Record<string, { optional?: boolean } | undefined>;
}

interface Need {
  name: string;
  /** Left out where any version will do, since an override may have chosen another. */
  range?: string;
  /** The folder of the package that needs it, and the places in which that one's imports are looked for, nearest first. */
  from: string;
  places: string[];
  listed: Dependency;
}

/**
 * The packages that `dependencies` need among those installed in `dir`, laid out with no links so that each import finds
 * what it finds there. It reads npm's, Yarn's and pnpm's `node_modules` alike.
 */
export function collectPackages(dir: string, dependencies: Dependency[]): Checked<LibraryFolder[]> {
  const root = realpathSync(dir);
  const placed = new Map<string, string>();
  const needs: Need[] = dependencies.map((listed) => {
    const range = validRange(versionsOf(listed.spec) ?? 'latest') ?? undefined;
    return { name: listed.name, range, from: root, places: [''], listed };
  });

  for (const { name, range, from, places, listed } of needs) {
    const subject = from === root ? `\`${name}\`` : `\`${name}\`, which \`${listed.name}\` needs,`;
    const refuse = (code: string, problem: string) => ({
      ok: false as const,
      diagnostics: [dependencyFault(listed.line, code, `${subject} ${problem}`)],
    });
    const folder = locate(name, from, root);
    if (folder === undefined) return refuse(MISSING, 'is not installed');
    if (!folder.startsWith(root + sep))
      return refuse('link_refused', 'is a link that leads out of the project; install a copy in its place');

    const found = places.map((place) => placed.get(`${place}${name}/`)).find(Boolean);
    if (found === folder) continue;
    const outer = found ? places : [''];
    const place = `${outer[0]}${name}/`;
    if (placed.set(place, folder).size > LIMITS.packageFiles || outer.length > LIMITS.schemaDepth)
      return refuse('too_many_files', 'needs more packages than an Assistant may hold');

    const manifest = readManifest(folder);
    if (!manifest)
      return refuse(
        'dependencies_invalid',
        'has a package.json that is not a file of JSON; install it again',
      );
    if (range && !satisfies(String(manifest.version), range, { includePrerelease: true }))
      return refuse(MISSING, `is installed in another version than ${range}`);
    for (const [next, spec] of requiredBy(manifest)) {
      if (!isPackageName(next) || versionsOf(String(spec)) === undefined)
        return refuse(
          'dependency_refused',
          `takes \`${next}\` from git, a URL or a path; use another package`,
        );
      needs.push({ name: next, from: folder, places: [`${place}node_modules/`, ...outer], listed });
    }
  }
  const isLeftOut = (path: string) => LEFT_OUT.test(path);
  return { ok: true, value: [...placed].map(([place, folder]) => ({ dir: folder, place, isLeftOut })) };
}

/** As Node looks for it, but never above `root`. */
function locate(name: string, from: string, root: string): string | undefined {
  for (let folder = from; ; folder = dirname(folder)) {
    const candidate = join(folder, 'node_modules', name);
    if (existsSync(candidate)) return realpathSync(candidate);
    if (folder === root) return undefined;
  }
}

function readManifest(folder: string): Manifest | undefined {
  const path = join(folder, 'package.json');
  try {
    // A link could lead out of the project, or to a device that never ends.
    if (!lstatSync(path).isFile()) return undefined;
    return JSON.parse(new TextDecoder().decode(readFileSync(path))) as Manifest;
  } catch {
    return undefined;
  }
}

/** An optional dependency is most often a native addon. Whoever wants one lists it. */
function requiredBy(manifest: Manifest): [name: string, spec: string][] {
  const { dependencies, optionalDependencies, peerDependencies, peerDependenciesMeta } = manifest;
  const peers = Object.entries(peerDependencies ?? {}).filter(
    ([name]) => !peerDependenciesMeta?.[name]?.optional,
  );
  return Object.entries({ ...Object.fromEntries(peers), ...dependencies }).filter(
    ([name]) => !Object.hasOwn(optionalDependencies ?? {}, name) && !NOT_PACKED.includes(name),
  );
}
