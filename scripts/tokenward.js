#!/usr/bin/env node
// The root package's command. `npx tokenward` runs it in a clone too, where nothing is staged.
import { existsSync } from 'node:fs';

const inClone = existsSync(new URL('../apps/cli', import.meta.url));
await import(`${inClone ? '../apps/cli' : '../dist/node_modules/@tokenward/cli'}/dist/main.js`);
