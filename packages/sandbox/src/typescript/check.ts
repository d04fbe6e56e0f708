import type { Diagnostic } from '@tokenward/contracts';
import { closed, parser } from '@tokenward/schemas';
import Type from 'typebox';
import { packageOf } from './imports.js';
import { EVERY_ACTION } from './messages.js';
import type { TypeScriptProgram } from './program.js';

const IMPORT_TIME_MS = 30_000;

const text = Type.String();
const parseFailures = parser(
  closed({ failures: Type.Array(closed({ action: text, message: text, stack: text })) }),
  'report',
);

/** Imports every Action in the sandbox, and names what threw. `actions` are paths by id. */
export async function checkImports(
  program: TypeScriptProgram,
  actions: ReadonlyMap<string, string>,
): Promise<Diagnostic[]> {
  const [first = ''] = actions.values();
  let elapsed = 0;
  const outcome = await program.run({
    action: EVERY_ACTION,
    invocation: { format: 2, input: {}, stored_inputs: [], files: {}, operation_id: '' },
    deadline: Date.now() + IMPORT_TIME_MS,
    ownTimeMs: IMPORT_TIME_MS,
    onNotice: () => undefined,
    onWait: async (ms = 0) => ({ now: Date.now(), elapsed: (elapsed += ms) }),
  });
  const report = parseFailures(outcome.type === 'result' ? outcome.result : undefined);
  if (!report.ok) {
    const why = outcome.type === 'failure' ? outcome.error.message.slice(0, 300) : 'It alters the SDK.';
    return [
      { file: first, line: 1, code: 'import_failed', message: `the Actions cannot be imported: ${why}` },
    ];
  }

  const diagnostics: Diagnostic[] = [];
  for (const { action, message, stack } of report.value.failures.slice(0, 32)) {
    const [frame] = await program.framesOf(stack);
    const library = /package:(\.libraries\/\S+)/.exec(stack)?.[1];
    diagnostics.push({
      file: frame?.file ?? actions.get(action) ?? first,
      line: frame?.line ?? 1,
      ...(library
        ? {
            code: 'library_refused',
            message: `\`${packageOf(library).slice(0, 100)}\` fails in the sandbox as it is imported (${message.slice(0, 300)}); use another package`,
          }
        : {
            code: 'import_failed',
            message: `this fails as it is imported (${message.slice(0, 300)}); mend it, or move it into the Action`,
          }),
    });
  }
  return diagnostics;
}
