// Times a cold `tokenward check` as the number of Actions grows.
import { execFileSync } from 'node:child_process';
import { cpSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { extname, join } from 'node:path';
import { median } from './measure.js';

const COUNTS = [10, 32, 64, 128];

function time(language: string, count: number): number {
  const dir = mkdtempSync(join(tmpdir(), 'tokenward-bench-'));
  cpSync(`apps/cli/examples/${language}/shimpz.toml`, join(dir, 'shimpz.toml'));
  const examples = `apps/cli/examples/${language}/actions`;
  const model = readdirSync(examples).find((name) => name.startsWith('count')) ?? '';
  for (let index = 0; index < count; index++) {
    const file = join(dir, 'actions', `count_${index}${extname(model)}`);
    cpSync(join(examples, model), file);
    writeFileSync(file, readFileSync(file, 'utf8').replace('of a domain', `of domain ${index}`));
  }
  const runs = Array.from({ length: 3 }, () => {
    const started = performance.now();
    execFileSync(process.execPath, ['apps/cli/bin/tokenward.js', 'check', dir], { stdio: 'pipe' });
    return (performance.now() - started) / 1000;
  });
  rmSync(dir, { recursive: true });
  return Number(median(runs).toFixed(2));
}

export function benchCheck(): void {
  console.log(
    '\n`tokenward check`, seconds from a cold start (median of 3). Target: under 2 s for 10 Actions.',
  );
  const row = (language: string) =>
    Object.fromEntries(COUNTS.map((count) => [`${count} Actions`, time(language, count)]));
  console.table({ typescript: row('typescript'), python: row('python') });
}
