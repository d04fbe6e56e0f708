import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from '@jest/globals';
import semver from 'semver';
import { manifestOf, ROOT, runtimePackages } from '../../scripts/workspaces.js';

describe('the lockfile', () => {
  const { engines, dependencies } = manifestOf(ROOT);
  const packages = runtimePackages();
  const pathsOf = (some: typeof packages) => some.map(({ path }) => path);

  it('has nothing to run that wants a newer Node than we promise', () => {
    const oldest = semver.minVersion(engines.node)!;
    expect(pathsOf(packages)).toContain('node_modules/fastify');
    expect(pathsOf(packages.filter((one) => !semver.satisfies(oldest, one.engines?.node ?? '*')))).toEqual(
      [],
    );
  });

  it('gives every workspace the same version of a package, as the bundle and the packed tokenward hold one', () => {
    expect(pathsOf(packages).filter((path) => !path.startsWith('node_modules/'))).toEqual([]);
  });

  it('leaves to npm exactly the packages that differ by platform, at their versions', () => {
    const native = packages.filter(
      ({ optional, os, cpu, optionalDependencies, hasInstallScript }) =>
        !optional && (os || cpu || (optionalDependencies && hasInstallScript)),
    );
    expect(
      Object.fromEntries(native.map(({ path, version }) => [path.replace('node_modules/', ''), version])),
    ).toEqual(dependencies);
  });

  it('names no registry', () => {
    expect(readFileSync(join(ROOT, 'package-lock.json'), 'utf8')).not.toMatch(/"resolved": "\w+:/);
  });
});
