import type { ProjectFiles, PythonTarget } from '@tokenward/contracts';
import { RuntimeUnavailableError } from '../errors.js';

const WHEEL_FILE = /^\.libraries\/([^/-]{1,100})-[^/]*\.dist-info\/WHEEL$/;
const TAG = /^Tag: *([\w.]{1,100})-([\w.]{1,100})-([\w.]{1,300})\s*$/gm;
const PLATFORM = /^(manylinux|musllinux|macosx)_(\d+)_(\d+)_(\w+)$/;
/** Of all WHEEL files together. A real one has about 150 bytes, and made-up ones must not hold up the server. */
const MOST_BYTES = 128 * 1024;
const OLD_NAMES = { manylinux1: 5, manylinux2010: 12, manylinux2014: 17 };

/** Throws `RuntimeUnavailableError` if a library was packed for another Python or platform. */
export function requireFittingWheels(files: ProjectFiles, target: PythonTarget): void {
  let room = MOST_BYTES;
  for (const [path, content] of files) {
    const name = WHEEL_FILE.exec(path)?.[1];
    if (!name) continue;
    // The rest is left for its import to refuse.
    if ((room -= content.length) < 0) return;
    const tags = [...new TextDecoder().decode(content).matchAll(TAG)].map((tag) => tag.slice(1));
    if (tags.length === 0 || tags.some((tag) => fits(tag, target))) continue;
    throw new RuntimeUnavailableError(
      `\`${name}\` was packed for ${tags[0]?.join('-')}, which this Python cannot load; run \`tokenward pack --python-version ${target.version} --platform ${target.platform}\`, or let \`tokenward install\` pack the folder`,
    );
  }
}

/** Each part of a tag may list several values. See the specification "Platform compatibility tags". */
function fits([pythons = '', abis = '', platforms = '']: string[], target: PythonTarget): boolean {
  const minor = Number(target.version.split('.')[1]);
  const runs = (python: string, abi: string): boolean => {
    const [, kind, least] = /^(py|cp)3(\d*)$/.exec(python) ?? [];
    if (!kind || !['none', 'abi3', `cp3${minor}`].includes(abi)) return false;
    return kind === 'py' || abi === 'abi3' ? Number(least) <= minor : Number(least) === minor;
  };
  return (
    pythons.split('.').some((python) => abis.split('.').some((abi) => runs(python, abi))) &&
    platforms.split('.').some((platform) => fitsPlatform(platform, target.platform))
  );
}

function fitsPlatform(platform: string, newest: string): boolean {
  if (platform === 'any' || platform === newest) return true;
  const [, family, major, minor, machine] = PLATFORM.exec(newest) ?? [];
  if (family !== 'macosx' && platform === `linux_${machine}`) return true;
  for (const [old, glibc] of Object.entries(OLD_NAMES))
    platform = platform.replace(`${old}_`, `manylinux_2_${glibc}_`);
  const its = PLATFORM.exec(platform);
  if (!its || its[1] !== family || ![machine, 'universal2'].includes(its[4])) return false;
  return (Number(its[2]) - Number(major) || Number(its[3]) - Number(minor)) <= 0;
}
