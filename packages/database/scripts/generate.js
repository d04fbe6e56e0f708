// Generates the Prisma client, and copies the migrations to where the built package finds them.
import { execFileSync } from 'node:child_process';
import { cpSync, rmSync } from 'node:fs';
import { createRequire } from 'node:module';

const prisma = createRequire(import.meta.url).resolve('prisma/build/index.js');
execFileSync(process.execPath, [prisma, 'generate', '--schema', '../../prisma/schema.prisma', '--no-hints'], {
  stdio: 'inherit',
  // Generating needs no schema engine, but Prisma downloads one unless it is pointed at an executable.
  env: { ...process.env, PRISMA_SCHEMA_ENGINE_BINARY: process.execPath, CHECKPOINT_DISABLE: '1' },
});
rmSync('dist/migrations', { recursive: true, force: true });
cpSync('../../prisma/migrations', 'dist/migrations', { recursive: true });
