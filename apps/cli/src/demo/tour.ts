import assert from 'node:assert/strict';
import { fileURLToPath } from 'node:url';
import { packProject, readProject } from '@tokenward/archive';
import type { AuditEntry, Operation } from '@tokenward/api';
import type { StandIn } from '@tokenward/stand-in';
import { localSandbox } from '../authoring/project.js';
import { bytesOf, connectTo, dataOf, W } from '../client/api.js';
import { signIn } from '../client/sign-in.js';
import { say } from './say.js';
import { approveOnce, callAction, path, type Scene, stopTwoFaced } from './write.js';

/** The main job, through the public API alone. Every outcome that it prints, it also checks. */
export async function tour(
  url: string,
  owner: { email: string; password: string },
  standIn: StandIn,
): Promise<Scene> {
  const token = await signIn(url, owner);
  const person = connectTo(url, token);
  const { cloudflare } = standIn;
  const putClient = (enabled_scopes: string[]) =>
    person.PUT('/v1/providers/{provider}/client', {
      params: { path: { provider: 'cloudflare' } },
      body: { ...cloudflare.client, enabled_scopes },
    });
  await putClient([]);
  const { key } = await dataOf(person.POST(`${W}/keys`, { params: { path }, body: { name: 'Demo agent' } }));
  const agent = connectTo(url, key);

  async function install(folder: string): Promise<string> {
    const files = await readProject(fileURLToPath(new URL(`../../examples/${folder}`, import.meta.url)));
    assert(files.ok);
    const { id, version, digest } = await dataOf(
      person.POST(`${W}/assistants`, { params: { path }, ...bytesOf(await packProject(files.value)) }),
    );
    say.note(`Admitted ${id} ${version}, pinned to ${digest.slice(0, 12)}…`);
    return id;
  }

  async function connect(assistant: string): Promise<void> {
    const params = { path: { ...path, assistant, provider: 'cloudflare' } };
    const consent = await dataOf(
      person.POST(`${W}/assistants/{assistant}/integrations/{provider}/authorization`, { params }),
    );
    const back = await standIn.cloudflare.consent(consent.url);
    const landing = await fetch(back, { headers: { authorization: `Bearer ${token}` }, redirect: 'manual' });
    assert.equal(landing.status, 303);
    say.note(`The owner allowed ${assistant}: ${new URL(consent.url).searchParams.get('scope')}`);
  }

  async function call(
    assistant: string,
    action: string,
    input: object,
    expected: Operation['status'],
  ): Promise<Operation> {
    const operation = await callAction(agent, assistant, action, input);
    const outcome = operation.error?.message ?? JSON.stringify(operation.result);
    say.note(`${assistant}/${action} ${JSON.stringify(input)}`, `→ ${operation.status}: ${outcome}`);
    assert.equal(operation.status, expected);
    return operation;
  }

  const eventsOf = async ({ id }: Operation): Promise<AuditEntry[]> =>
    (await dataOf(person.GET(`${W}/audit`, { params: { path, query: { operation: id } } }))).items;

  say.step('Admission: the contract is derived from the source and checked against the manifest');
  const assistant = await install('typescript');

  say.step('Consent: OAuth with PKCE, for exactly the declared scopes');
  await connect(assistant);

  say.step('The call: an agent asks, the Action runs in a sandbox, and Team adds the token');
  const counted = await call(assistant, 'count-records', { domain: 'example.com' }, 'succeeded');

  say.step('The same Action in Python, confined by Landlock and seccomp');
  const sandbox = localSandbox({});
  const python = await sandbox.status('python').finally(() => sandbox.close());
  if (python.available && python.confined) {
    const twin = await install('python');
    await connect(twin);
    assert.deepEqual(
      (await call(twin, 'count-records', { domain: 'example.com' }, 'succeeded')).result,
      counted.result,
    );
  } else {
    say.note(`Skipped. ${python.available ? 'The demo runs no unconfined code.' : python.reason}`);
  }

  say.step('The provider echoes the token, in base64: the reply never reaches the Action');
  const restore = standIn.intercept({ host: 'api.cloudflare.com' }, ({ headers }) => ({
    status: 200,
    body: btoa(headers.authorization ?? ''),
  }));
  const echoed = await call(assistant, 'count-records', { domain: 'example.com' }, 'failed');
  assert((await eventsOf(echoed)).some(({ details }) => details.error === 'credential_echoed'));
  restore();

  say.step('The Action calls a host that it did not declare: nothing is sent');
  await call(assistant, 'report-elsewhere', { text: 'hello' }, 'failed');
  assert(!standIn.requests.some(({ host }) => host === 'other.example.com'));

  say.step('The audit events of the first call, and the whole chain verified');
  for (const { sequence, type, details } of await eventsOf(counted)) {
    const facts = [details.method, details.host, details.path, details.status].filter(Boolean).join(' ');
    say.note(`${String(sequence).padStart(3)}  ${type.padEnd(20)} ${facts}`.trimEnd());
  }
  const chain = await dataOf(person.POST(`${W}/audit/verify`, { params: { path } }));
  assert(chain.ok);
  say.note(`Verified: ${chain.events} events, head ${chain.head.slice(0, 16)}…`);

  say.step('Writes: the operator enables dns.write, and the owner consents for the bundled Assistant');
  await putClient(['dns.write']);
  await person.POST(`${W}/assistants`, { params: { path, query: { bundled: 'cloudflare' } }, ...bytesOf() });
  await connect('cloudflare');

  say.step('A plan: the Action reads, its writes are held, and the owner approves those very requests');
  const scene = { person, agent, cloudflare };
  await approveOnce(scene, owner.password);

  say.step('An Action that shows one plan and tries to send something else is stopped');
  await connect(await install('two-faced'));
  await stopTwoFaced(scene, owner.password);
  return scene;
}
