import { existsSync } from 'node:fs';
import { packProject, readProject } from '@tokenward/archive';
import type { Assistant, Installation, Review, Version } from '@tokenward/controller';
import { ask } from '../ask.js';
import { printDiagnostics, refuse } from '../authoring/diagnostics.js';
import { Exit, inProgress, printJson, printTable, style, tell } from '../terminal.js';
import { ApiError } from './api.js';
import { type ClientOptions, inPerson, signedIn } from './login.js';

export async function install(dir: string, options: ClientOptions): Promise<void> {
  const { api, W } = signedIn(options);
  if (!existsSync(dir) && /^[a-z][a-z0-9-]*$/.test(dir)) {
    return finish(api.json('POST', `${W}/assistants?bundled=${dir}`), dir, options);
  }
  if (process.env.TOKENWARD_TRANSLATE_URL)
    await (await import('../translate/translate.js')).translateBeforeInstall(dir);
  const read = await readProject(dir);
  if (!read.ok) refuse(read.diagnostics, { dir }, options.json);
  const upload = api
    .json<Installation>('POST', `${W}/assistants`, await packProject(read.value))
    .catch((error: unknown) => {
      if (error instanceof ApiError && error.problem.diagnostics)
        refuse(error.problem.diagnostics, { dir, files: read.value }, options.json);
      throw error;
    });
  return finish(upload, dir, options);
}

export async function versions(assistant: string, options: ClientOptions): Promise<void> {
  const items = await versionsOf(assistant, options);
  if (options.json) return printJson({ items });
  printTable(
    items.map((item) => [
      item.digest.slice(0, 12),
      item.version,
      item.uploaded_at,
      item.installed ? 'installed' : '',
    ]),
  );
}

export async function rollback(assistant: string, start: string, options: ClientOptions): Promise<void> {
  const { api, W } = signedIn(options);
  const [version, ...others] = (await versionsOf(assistant, options)).filter(({ digest }) =>
    digest.startsWith(start),
  );
  if (!version || others.length > 0)
    throw new Exit(1, `${start} does not pick one version. See \`tokenward versions ${assistant}\`.`);
  return finish(api.json('PUT', `${W}/assistants/${assistant}`, { digest: version.digest }), '.', options);
}

export async function uninstall(assistant: string, options: ClientOptions): Promise<void> {
  const { api, W } = signedIn(options);
  await api.send('DELETE', `${W}/assistants/${encodeURIComponent(assistant)}`);
  if (options.json) printJson({ id: assistant, uninstalled: true });
  else tell(`Uninstalled ${assistant}.`);
}

async function versionsOf(assistant: string, options: ClientOptions): Promise<Version[]> {
  const { api, W } = signedIn(options);
  return (
    await api.json<{ items: Version[] }>('GET', `${W}/assistants/${encodeURIComponent(assistant)}/versions`)
  ).items;
}

async function finish(request: Promise<Installation>, dir: string, options: ClientOptions): Promise<void> {
  const { api, W } = signedIn(options);
  const installed = await inProgress('Installing', request).catch(async (error: unknown) => {
    const review = error instanceof ApiError && (error.problem.review as Review | undefined);
    if (!review) throw error;
    tell(...describe(review));
    if (!(await ask.confirm('Install it?'))) throw new Exit(1, 'The installed version stays.');
    const { id, digest } = review.assistant;
    return inPerson(api, (present) =>
      present.json<Installation>('PUT', `${W}/assistants/${id}`, {
        digest,
        confirmation: review.confirmation,
      }),
    );
  });
  if (options.json) return printJson(installed);

  printDiagnostics(installed.warnings, 'warning', { dir });
  const { integrations } = await api.json<Assistant>('GET', `${W}/assistants/${installed.id}`);
  tell(
    `${style.green('✓')} Installed ${installed.id} ${installed.version} ${style.dim(installed.digest.slice(0, 12))}`,
    ...integrations
      .filter(({ state }) => state !== 'connected')
      .map(({ provider }) => `  Next: tokenward connect ${installed.id} ${provider}`),
  );
}

function describe({ assistant, installed, asks }: Review): string[] {
  const lists = {
    Hosts: asks.hosts,
    Scopes: asks.scopes.map(({ provider, scope }) => `${provider} ${scope}`),
    'Stored Inputs': asks.stored_inputs,
    'Mutating Actions': asks.mutating_actions,
    'Actions with another credential or authorization': asks.loosened_actions,
  };
  return [
    `${assistant.id} ${assistant.version} asks for more than ${installed?.version}:`,
    ...Object.entries(lists).flatMap(([name, list]) =>
      list.length > 0 ? [`  ${name}: ${list.join(', ')}`] : [],
    ),
  ];
}
