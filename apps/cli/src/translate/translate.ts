import { loadCatalog } from '@tokenward/catalog';
import { compile } from '@tokenward/compiler';
import { readPackage } from '../pack/read.js';
import { localSandbox, type ProjectOptions, withProject } from '../authoring/project.js';
import { Exit, inert, inProgress, printJson, style, tell } from '../terminal.js';
import { configuredEndpoint } from './endpoint.js';
import { fillLocales, type Outcome } from './fill.js';

export async function translate(dir: string, options: ProjectOptions): Promise<void> {
  const endpoint = configuredEndpoint();
  const outcome = await withProject(dir, options, (project) => fillLocales(dir, project, endpoint));
  const { added, missing } = outcome;
  if (options.json) printJson(outcome);
  if (missing.length > 0)
    throw new Exit(1, options.json ? '' : [...gaps(outcome), shortfall(outcome)].join('\n'));
  if (!options.json) tell(`${style.green('✓')} Added ${added}. Nothing is missing.`);
}

/** Stops only an install whose folder cannot be packed: a missing translation shows in English, and the server judges the rest. */
export async function translateBeforeInstall(dir: string, json?: boolean): Promise<void> {
  const warn = (reason: string) =>
    tell(`${style.yellow('warning')}: ${inert(reason)} What is not translated shows in English.`);
  const files = await readPackage(dir, { json });
  const sandbox = localSandbox({});
  try {
    const endpoint = configuredEndpoint();
    const catalog = loadCatalog(process.env.TOKENWARD_PROVIDERS_DIR);
    const admitted = await inProgress('Checking', compile(files, { sandbox, catalog }));
    if (!admitted.ok) return warn('Translating needs `tokenward check` to pass on this machine.');
    const outcome = await fillLocales(dir, admitted.value, endpoint);
    if (outcome.missing.length > 0) warn(shortfall(outcome));
  } catch (error) {
    warn((error as Error).message);
  } finally {
    await sandbox.close();
  }
}

/** One line for each message, with the languages that lack it, and under it why the model's tries were refused. */
function gaps({ missing }: Outcome): string[] {
  return [...new Set(missing.map(({ message }) => message))].flatMap((message) => {
    const own = missing.filter((gap) => gap.message === message);
    return [
      `Missing in ${own.map(({ language }) => language).join(', ')}: ${message}`,
      ...own.flatMap(({ language, problem }) => (problem ? `  ${language}: the last try ${problem}` : [])),
    ];
  });
}

function shortfall({ added, missing, error }: Outcome): string {
  return `${error ? `${error} ` : ''}Added ${added}; ${missing.length} still missing. \`tokenward translate\` goes on from here.`;
}
