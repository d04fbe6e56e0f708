import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { pathToFileURL } from 'node:url';

const entry = pathToFileURL(createRequire(import.meta.url).resolve('@prisma/schema-engine-wasm'));

/** The SQL that takes a database from one Prisma schema (or none) to another, by Prisma's WebAssembly engine. */
export async function diffSchemas(from, to) {
  const glue = await import(new URL('schema_engine_bg.js', entry).href);
  const wasm = readFileSync(new URL('schema_engine_bg.wasm', entry));
  const { instance } = await WebAssembly.instantiate(wasm, { './schema_engine_bg.js': glue });
  glue.__wbg_set_wasm(instance.exports);
  instance.exports.__wbindgen_start();

  // Comparing two schemas needs no database, but the engine insists on an adapter that answers.
  const ok = (value) => async () => ({ ok: true, value });
  const identity = { provider: 'postgres', adapterName: 'none' };
  const noRows = ok({ columnNames: [], columnTypes: [], rows: [] });
  const connect = ok({
    ...identity,
    queryRaw: noRows,
    executeRaw: ok(0),
    executeScript: ok(),
    startTransaction: ok(),
    dispose: ok(),
  });
  const engine = await glue.SchemaEngine.new({ datamodels: [['schema.prisma', to]] }, () => {}, {
    ...identity,
    connect,
  });

  const target = (content) =>
    content ? { tag: 'schemaDatamodel', files: [{ path: 'schema.prisma', content }] } : { tag: 'empty' };
  const filters = { externalTables: [], externalEnums: [] };
  return (await engine.diff({ from: target(from), to: target(to), script: true, exitCode: null, filters }))
    .stdout;
}
