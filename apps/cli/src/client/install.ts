import { existsSync, readFileSync, statSync } from 'node:fs';
import type { Assistant, Installation, Review } from '@tokenward/api';
import { packProject } from '@tokenward/archive';
import { type Contract, remoteToolOf } from '@tokenward/contracts';
import { ask, confirm, hasPerson } from '../ask.js';
import { printDiagnostics, refuse } from '../authoring/diagnostics.js';
import { readPackage } from '../pack/read.js';
import { Exit, inProgress, oneLine, printJson, style, tell } from '../terminal.js';
import { type Api, ApiError, ASSISTANT, bytesOf, dataOf, hasCode, readAssistant, W } from './api.js';
import { describeAssistant } from './assistants.js';
import { type ClientOptions, signedIn } from './login.js';
import { chooseReads, describeMarks, type MarkOptions } from './marks.js';
import { report } from './output.js';
import { inSession } from './person.js';
import { describeReview } from './review.js';
import { inPerson, type ProofOptions } from './sign-in.js';

const REVIEW = `${W}/reviews/{digest}` as const;

type InstallOptions = ClientOptions &
  ProofOptions &
  MarkOptions & { as?: string; dryRun?: boolean; yes?: boolean; keepCredentials?: boolean };

export async function install(dir: string, options: InstallOptions): Promise<void> {
  const { api, path } = signedIn(options);
  const bundled = !existsSync(dir) && /^[a-z][a-z0-9-]*$/.test(dir) ? dir : undefined;
  const { files, bytes } = bundled ? {} : await archiveOf(dir, options);
  const upload = { params: { path, query: { bundled, as: options.as } }, ...bytesOf(bytes) };
  const explain = (error: unknown): never => {
    if (error instanceof ApiError && error.problem.diagnostics)
      refuse(error.problem.diagnostics, { dir, files }, options.json);
    throw error;
  };
  if (!options.dryRun)
    return finish(dataOf(api.POST(`${W}/assistants`, upload)).catch(explain), dir, options);

  const review = await inProgress('Reviewing', dataOf(api.POST(`${W}/reviews`, upload)).catch(explain));
  if (options.json) return printJson(review);
  printDiagnostics(review.warnings, 'warning', { dir, files });
  tell(...describeReview(review).map(oneLine), 'Nothing was installed.');
}

async function archiveOf(dir: string, options: ClientOptions) {
  if (statSync(dir, { throwIfNoEntry: false })?.isFile()) return { bytes: readFileSync(dir) };
  const { api, path } = signedIn(options);
  const target = async () =>
    (await dataOf(api.GET(`${W}/runtime`, { params: { path } }))).python ?? undefined;
  let files = await readPackage(dir, { json: options.json, target });
  if (process.env.TOKENWARD_TRANSLATE_URL)
    files = await (await import('../translate/translate.js')).withTranslations(dir, files);
  return { files, bytes: await packProject(files) };
}

export async function rollback(assistant: string, start: string, options: InstallOptions): Promise<void> {
  const { api, path } = signedIn(options);
  const params = { path: { ...path, assistant } };
  const { items } = await dataOf(api.GET(`${ASSISTANT}/versions`, { params }));
  const [version, ...others] = items.filter(({ digest }) => digest.startsWith(start));
  if (!version || others.length > 0)
    throw new Exit(
      1,
      `${start} does not pick one version. See \`tokenward assistants versions ${assistant}\`.`,
    );
  const selected = dataOf(api.PUT(ASSISTANT, { params, body: { digest: version.digest } }));
  return finish(selected, '.', options);
}

/** For an Assistant that was installed with a stored token, or whose remote tools are to be marked. */
export async function review(assistant: string, options: InstallOptions): Promise<void> {
  const { api, path } = signedIn(options);
  const installed = await readAssistant(api, path, assistant);
  const found = await reviewOf(api, path, installed);
  tell(...describeAssistant(installed));
  await confirm(`Mark ${assistant} as reviewed?`, options);
  const marked_reads = await chooseReads(api, path.workspace, found, options);
  const request = {
    params: { path: { ...path, assistant } },
    body: { digest: installed.digest, confirmation: found.confirmation, marked_reads },
  };
  const done = await inSession(api, options, (present) => dataOf(present.PUT(ASSISTANT, request)));
  report(options, done, `${assistant} is reviewed.`);
}

const reviewOf = (api: Api, path: { workspace: string }, { id, digest }: { id: string; digest: string }) =>
  dataOf(api.GET(REVIEW, { params: { path: { ...path, digest }, query: { as: id } } }));

async function finish(request: Promise<Installation>, dir: string, options: InstallOptions): Promise<void> {
  const { api, path } = signedIn(options);
  const installed = await inProgress('Installing', request).then(
    (done) => mark(api, path, done, options),
    (error: unknown) => {
      if (!hasCode(error, 'confirmation_required')) throw error;
      return confirmReview(api, path, error.problem.review as Review, options);
    },
  );
  if (options.json) return printJson(installed);

  printDiagnostics(installed.warnings, 'warning', { dir });
  const params = { path: { ...path, assistant: installed.id } };
  const assistant = await dataOf(api.GET(ASSISTANT, { params }));
  const { actions } = assistant;
  tell(
    `${style.green('✓')} Installed ${installed.id} ${installed.version} ${style.dim(installed.digest.slice(0, 12))}`,
    ...actions
      .filter((action) => action.unchecked_post)
      .map(({ id }) =>
        style.yellow(`  ${id} is read-only by its creator's word: it can POST with a Stored Input.`),
      ),
    ...describeMarks(actions),
    ...(await leftToConnect(api, assistant)).map(
      (what) => `  Next: tokenward connect ${installed.id} ${what}`,
    ),
  );
}

/** The arguments of `connect` for each credential that is missing. With no OAuth client, only a token can work. */
async function leftToConnect(api: Api, { integrations, stored_inputs }: Assistant): Promise<string[]> {
  const missing = integrations.filter(({ state }) => state !== 'connected');
  const providers = missing.length > 0 ? (await dataOf(api.GET('/v1/providers'))).items : [];
  return [
    ...missing.map(({ provider }) =>
      providers.some(({ id, token, client }) => id === provider && token && !client)
        ? `${provider} --token`
        : provider,
    ),
    ...stored_inputs.filter(({ held }) => !held).map(({ id }) => `${id} --token`),
  ];
}

/** An install that needed no confirming has changed no mark, so the review of its remote tools follows it. */
async function mark(
  api: Api,
  path: { workspace: string },
  installed: Installation,
  options: InstallOptions,
): Promise<Installation> {
  const { id: assistant, digest, contract } = installed;
  if (options.reads === undefined && !(contract as unknown as Contract).actions.some(remoteToolOf))
    return installed;
  const review = await reviewOf(api, path, installed);
  const marked_reads = await chooseReads(api, path.workspace, review, options);
  if (!marked_reads) return installed;
  const request = {
    params: { path: { ...path, assistant } },
    body: { digest, confirmation: review.confirmation, marked_reads },
  };
  return inSession(api, options, (present) => dataOf(present.PUT(ASSISTANT, request)));
}

async function confirmReview(
  api: Api,
  path: { workspace: string },
  review: Review,
  options: InstallOptions,
): Promise<Installation> {
  const { id, digest, manifest_id } = review.assistant;
  const alias = id !== manifest_id || undefined;
  tell(...describeReview(review).map(oneLine));
  if (review.widens) await confirm('Install it?', options);
  const { credentials = [], other_creators } = review.replaces ?? {};
  const keep_credentials =
    options.keepCredentials ??
    (credentials.length > 0 && hasPerson() && !options.yes
      ? await ask.confirm(`Let it use ${credentials.join(', ')}? If not, they are removed.`, !other_creators)
      : undefined);
  if (keep_credentials === undefined && other_creators && credentials.length > 0)
    throw new Exit(
      1,
      `Say whether it may use ${credentials.join(', ')}: add --keep-credentials or --no-keep-credentials.`,
    );
  const marked_reads = await chooseReads(api, path.workspace, review, options);
  const request = {
    params: { path: { ...path, assistant: id } },
    body: { digest, confirmation: review.confirmation, keep_credentials, marked_reads, alias },
  };
  // Without `--yes`, giving the password is what confirms the install.
  return (options.yes ? inSession : inPerson)(api, options, (present) =>
    dataOf(present.PUT(ASSISTANT, request)),
  );
}
