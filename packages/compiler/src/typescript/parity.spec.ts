import { expect, test } from '@jest/globals';
import { canonicalJson } from '@tokenward/schemas';
import { contractOf, describeConfined, INTEGRATION, MANIFEST } from '../../test/harness.js';

const manifest = `${MANIFEST}${INTEGRATION}
[stored_inputs.api-key]
kind = "password"
label = "API key"
description = "The key of your account."
host = "api.cloudflare.com"
header = "X-Key"
`;

const PYTHON = {
  'shimpz.toml': manifest,
  'lib/shapes.py': String.raw`from typing import *
Mail = Annotated[str, "Größe of an address, on two lines.", {"pattern": r"^\w{1,9}@[a-z]+\.com$", "minLength": 3, "maxLength": 1000}]
class Base(TypedDict):
    name: Annotated[str, "Its name."]
    id: int
class Zone(Base):
    state: Literal["paused", "active"]
    weight: NotRequired[Annotated[float, {"minimum": -1.5, "maximum": 2.5}]]
    owners: Annotated[list[Mail], {"minItems": 1, "maxItems": 3, "uniqueItems": True}]
class Done(TypedDict):
    done: bool
`,
  'lib/ask.py': `from shimpz import *
SPARE = text("Spare.", max_length=160)
async def ask(ctx, zone, n):
    ctx.request_approval(title=text("Yes?") if n else text("No?"), description=text("Delete {n} of {name} in {zone}, {id}.",
        zone=domain(zone), n=integer(n, digits=3), name=dns_name(zone, max_length=60), id=identifier(zone, max_length=32)))
    InputRequest("text", text("Type"), text("Yes?"), text("Word"), text("Hint"))
    InputRequest("select", text("Pick"), text("One of these."), text("Kind"),
        options=[InputOption("a", text("A"), description=text("The first."))])
`,
  'actions/list_zones.py': `from typing import *
from shimpz import *
from lib.shapes import *
class Page(TypedDict):
    items: list[Zone]
    next: NotRequired[str]
class Picked(TypedDict):
    id: int
    state: Literal["paused", "active"]
class Loose(TypedDict, total=False):
    done: bool
class Both(Base, Done): pass
class Counts(TypedDict):
    paused: int
    active: int
@action(description="List zones.", integrations=["cloudflare"], effect="read_only", stored_inputs=["api-key"],
        human_requests=["input:password", "approval"])
async def run(kind: Literal["TXT", "A", "MX"], few: Literal["TXT", "MX"], more: Literal["active", "gone", "paused"],
        picked: Picked, rest: Base, loose: Loose, whole: Done, both: Both, counts: Counts, grid: list[list[float]],
        key: Literal["name", "id"], owner: Mail, level: Literal["lo", "hi"], one: Literal["only"]) -> Page: pass
`,
  'actions/find.py': `from typing import *
from shimpz import *
from lib.shapes import *
class Seen(TypedDict):
    outcome: VerificationOutcome
    result: NotRequired[Done]
@action(description="Find it.", effect="read_only")
async def run(name: str, operation: str) -> Seen: pass
`,
  'actions/save.py': `from shimpz import *
from lib.shapes import *
@action(description="Save it.", effect=Mutating(
    Verifier("find", {"name": from_input("/name"), "operation": from_operation_id()}, "/outcome", "/result"),
    Idempotency("api.cloudflare.com", "header", "Idempotency-Key", "account", 86400, True)))
async def run(name: str) -> Done: pass
`,
  'actions/upload.py': `from shimpz import *
from lib.shapes import *
@action(description="Upload it.", human_requests=["approval"])
async def run(scan: Annotated[File, "A scan."]) -> Done: pass
`,
  'actions/ping.py': `from shimpz import *
from lib.shapes import *
@action(description="Ping.")
async def run() -> Done: pass
`,
};

const TYPESCRIPT = {
  'shimpz.toml': manifest,
  'lib/shapes.ts': String.raw`import type { Integer } from '@tokenward/sdk';
/**
 * Größe of an address,
 * on two lines.
 * @pattern ^\w{1,9}@[a-z]+\.com$
 * @minLength 3 @maxLength 1_000
 */
export type Mail = string;
/** Not part of the contract. */
export interface Base { /** Its name. */ name: string; id: Integer }
export interface Zone extends Base {
  state: 'paused' | 'active';
  /** @minimum -1.5 @maximum 2.5 */
  weight?: number;
  /** @minItems 1 @maxItems 3 @uniqueItems */
  owners: readonly Mail[];
}
export type Done = { done: boolean };
export interface Page<T, Cursor = string> { items: Array<T>; next?: Cursor | undefined }
export const KINDS = ['TXT', 'A', 'MX'] as const;
export const LEVELS = { low: 'lo', high: 'hi' } as const;
`,
  'lib/declared.ts': `import type { Idempotency } from '@tokenward/sdk';
const DOMAIN = 'cloudflare';
export const READ = { integrations: [DOMAIN], effect: 'read_only' } as const;
export const ASKS = ['input:password'] as const;
export const idempotency = {
  provider: \`api.\${DOMAIN}.com\`, keyLocation: 'header', keyName: 'Idempotency' + '-Key', scope: 'account',
  retentionSeconds: 24 * 60 * 60, samePayloadRequired: true,
} satisfies Idempotency;
`,
  'lib/sdk/index.ts': "export { text as say } from '@tokenward/sdk';",
  'lib/ask.ts': `import * as s from '@tokenward/sdk';
import { say } from './sdk';
const { text } = s;
export const COPY = { title: say('Spare.', {}, { maxLength: 160 }) };
export async function ask(ctx: s.Context, zone: string, n: number) {
  await ctx.requestApproval({ title: n ? say('Yes?') : s.text('No?'), description: text('Delete {n} of {name} in {zone}, {id}.', {
    zone: s.domain(zone), n: s.integer(n, { digits: 3 }), name: s.dnsName(zone, { maxLength: 60 }), id: s.identifier(zone, { maxLength: 32 }) }) });
  await ctx.requestInput({ kind: 'text', title: say('Type'), description: say('Yes?'), label: say('Word'), placeholder: say('Hint') });
  await ctx.requestInput({ kind: 'select', title: say('Pick'), description: say('One of these.'), label: say('Kind'),
    options: [zone].map((value) => ({ value, label: say('A'), description: say('The first.') })) });
  return (await ctx.fetch('GET', zone)).text();
}
`,
  'actions/list-zones.ts': `import { action, type Integer } from '@tokenward/sdk';
import { ASKS, READ } from '../lib/declared.js';
import type { Base, Done, KINDS, LEVELS, Page, Zone } from '../lib/shapes.ts';
type Kind = (typeof KINDS)[number];
interface Input {
  kind: Kind; few: Exclude<Kind, 'A'>; more: 'active' | 'gone' | Zone['state'];
  picked: Pick<Zone, 'state' | 'id'>; rest: Omit<Zone, 'state' | 'weight' | 'owners'>; loose: Partial<Done>;
  whole: Readonly<Required<Partial<Done>>>; both: Base & Done; counts: Record<Zone['state'], Integer>;
  grid: ReadonlyArray<number[]>; key: keyof Base; owner: Zone['owners'][number];
  level: (typeof LEVELS)[keyof typeof LEVELS]; one: Extract<'only' | 'other', 'only'>;
}
export const run = action(
  { ...READ, description: 'List zones.', storedInputs: ['api-key'], humanRequests: [...ASKS, 'approval'] },
  async (_: Input): Promise<Page<Zone>> => ({ items: [] }),
);
`,
  'actions/find.ts': `import { action, type VerificationOutcome } from '@tokenward/sdk';
async function find(_: { name: string; operation: string }): Promise<{ outcome: VerificationOutcome; result?: import('../lib/shapes').Done }> {
  return { outcome: 'occurred' };
}
const found = action({ description: \`Find it.\`, effect: 'read_only' }, find);
export { found as run };
`,
  'actions/save.ts': `import { action, fromInput, fromOperationId } from '@tokenward/sdk';
import * as declared from '../lib/declared.js';
import type { Done } from '../lib/shapes.js';
const verifier = { action: 'find', inputs: { name: fromInput('/name'), operation: fromOperationId() }, outcome: '/outcome', result: '/result' };
export const run = action({ description: 'Save it.', effect: { verifier, idempotency: declared.idempotency } },
  async (_: { name: string }): Promise<Done> => ({ done: true }));
`,
  'actions/upload.ts': `import { action, type File } from '@tokenward/sdk';
export const run = action({ description: 'Upload it.', humanRequests: ['approval'] },
  async ({ scan }: { /** A scan. */ scan: File }): Promise<{ done: boolean }> => ({ done: scan.delivered }));
`,
  'actions/ping.ts': `import { action } from '@tokenward/sdk';
export const run = action({ description: 'Ping.' }, async (): Promise<{ done: boolean }> => ({ done: true }));
`,
};

describeConfined('the same Assistant in both languages', () => {
  test('gives the same contract, byte for byte', async () => {
    const [python, typescript] = await Promise.all([contractOf(PYTHON), contractOf(TYPESCRIPT)]);
    expect(python.actions).toHaveLength(5);
    expect(typescript).toEqual(python);
    expect(canonicalJson(typescript)).toBe(canonicalJson(python));
  });
});

test('a BOM and CRLF change nothing in TypeScript, also in comments of several lines', async () => {
  const windows = Object.entries(TYPESCRIPT).map(([file, text]) => [
    file,
    `\uFEFF${text.replaceAll('\n', '\r\n')}`,
  ]);
  const [plain, marked] = await Promise.all([
    contractOf(TYPESCRIPT),
    contractOf(Object.fromEntries(windows)),
  ]);
  expect(canonicalJson(marked)).toBe(canonicalJson(plain));
});
