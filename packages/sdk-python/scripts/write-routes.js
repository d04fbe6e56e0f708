// Gives the Python kit the catalog's routes, in the form that the TypeScript kit is built with.
import { writeFileSync } from 'node:fs';
import { ROUTES } from '../../sdk/dist/testing/routes.js';

const lines = ROUTES.map((route) => JSON.stringify(route)).join(',\n');
writeFileSync(new URL('../src/shimpz/testing/routes.json', import.meta.url), `[\n${lines}\n]\n`);
