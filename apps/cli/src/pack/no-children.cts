// Loaded into npm before it starts. Even with `--ignore-scripts`, npm runs git, and some versions run `prepare`.
const childProcess = process.getBuiltinModule('node:child_process');

function refuse(): never {
  throw new Error('packing starts no process');
}

Object.assign(childProcess.ChildProcess.prototype, { spawn: refuse });
Object.assign(childProcess, { spawnSync: refuse, execSync: refuse, execFileSync: refuse });
