// Writes the migration from the committed Prisma schema to the edited one: npm run migration -w packages/database -- NAME
import { execFileSync } from 'node:child_process';
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { diffSchemas } from './schema-diff.js';

const name = process.argv[2] ?? '';
const edited = readFileSync('../../prisma/schema.prisma', 'utf8');
if (!/^[a-z_]+$/.test(name)) throw new Error('Name the migration in snake case.');

const committed = execFileSync('git', ['show', 'HEAD:prisma/schema.prisma'], { encoding: 'utf8' });
const number = readdirSync('../../prisma/migrations').filter((entry) => /^\d/.test(entry)).length + 1;
const folder = `../../prisma/migrations/${String(number).padStart(4, '0')}_${name}`;
mkdirSync(folder);
writeFileSync(`${folder}/migration.sql`, await diffSchemas(committed, edited));
