import { readdirSync, readFileSync } from 'node:fs';
import { isBuiltin } from 'node:module';
import { join } from 'node:path';
import { describe, expect, it } from '@jest/globals';
import ts from 'typescript';
import { manifestOf, ROOT, workspaces } from '../../scripts/workspaces.js';

const NOT_SOURCE =
  /(^|\/)(\..*|node_modules|dist)$|^apps\/cli\/(templates|examples)$|^(tests|bench)\/assistants$/;
const FOR_TESTS = /\.spec\.ts$|(^|\/)tests?\//;
const LOOKED_UP = /(?:import\.meta\.url\)|require|import\.meta)(?:\.resolve)?\('([^']+)'\)/g;

/** Needed although no file names them in an import. */
const UNNAMED: Record<string, string[]> = {
  // `new` copies them.
  '@tokenward/cli': ['@tokenward/sdk', '@tokenward/sdk-python'],
  // It reads the declarations.
  '@tokenward/compiler': ['@tokenward/sdk'],
  // Nest's peers.
  '@tokenward/service': ['reflect-metadata', 'rxjs'],
};

function sourcesIn(folder: string): string[] {
  return readdirSync(join(ROOT, folder), { withFileTypes: true }).flatMap((entry) => {
    const path = join(folder, entry.name);
    if (entry.isDirectory()) return NOT_SOURCE.test(path) ? [] : sourcesIn(path);
    return /\.(tsx?|js)$/.test(path) ? [path] : [];
  });
}

function packagesUsedBy(files: string[]): string[] {
  const names = files.flatMap((file) => {
    const text = readFileSync(join(ROOT, file), 'utf8');
    const imported = ts.preProcessFile(text).importedFiles.map(({ fileName }) => fileName);
    return [...imported, ...[...text.matchAll(LOOKED_UP)].map((match) => match[1]!)];
  });
  const packages = names.filter((name) => /^[@a-z]/.test(name) && !isBuiltin(name));
  return [...new Set(packages.map((name) => /^(@[^/]+\/)?[^/]+/.exec(name)![0]))];
}

const isOurs = (name: string) => name.startsWith('@tokenward/');
const declaredBy = (manifest: { dependencies?: object; devDependencies?: object }) =>
  Object.keys({ ...manifest.dependencies, ...manifest.devDependencies });

describe('declared dependencies', () => {
  const root = manifestOf(ROOT);

  it.each(workspaces())('of $name are those that it uses', (workspace) => {
    const { name, folder, dependencies = {} } = workspace;
    const files = sourcesIn(folder).filter((file) => !FOR_TESTS.test(file));
    const used = [...packagesUsedBy(files), ...(UNNAMED[name] ?? [])];
    expect({
      undeclared: used.filter((one) => one !== name && !declaredBy(workspace).includes(one)),
      unused: Object.keys(dependencies).filter((one) => !used.includes(one)),
    }).toEqual({ undeclared: [], unused: [] });
  });

  it('of the root or a workspace cover the tests and the scripts', () => {
    const files = sourcesIn('.').filter((file) => FOR_TESTS.test(file) || !/^(apps|packages)\//.test(file));
    const declared = [
      ...declaredBy(root),
      ...workspaces().flatMap(({ dependencies = {} }) => Object.keys(dependencies)),
    ];
    const undeclared = packagesUsedBy(files).filter((one) => !isOurs(one) && !declared.includes(one));
    expect(undeclared).toEqual([]);
  });
});
