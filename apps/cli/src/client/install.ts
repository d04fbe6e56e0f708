import { packProject, readProject } from '@tokenward/archive';
import type { Assistant, Installation } from '@tokenward/controller';
import { printDiagnostics, refuse } from '../authoring/diagnostics.js';
import { inProgress, printJson, style, tell } from '../terminal.js';
import { ApiError } from './api.js';
import { type ClientOptions, signedIn } from './login.js';

export async function install(dir: string, options: ClientOptions): Promise<void> {
  const { api, W } = signedIn(options);
  const read = await readProject(dir);
  if (!read.ok) refuse(read.diagnostics, { dir }, options.json);
  const upload = api.json<Installation>('POST', `${W}/assistants`, await packProject(read.value));
  const installed = await inProgress('Installing', upload).catch((error: unknown) => {
    if (error instanceof ApiError && error.problem.diagnostics)
      refuse(error.problem.diagnostics, { dir, files: read.value }, options.json);
    throw error;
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
