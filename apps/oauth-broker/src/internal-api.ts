import { type BrokerApiForController, type BrokerApiForTeam, SHARED } from '@tokenward/contracts';
import { closed } from '@tokenward/schemas';
import Type from 'typebox';

type Api = BrokerApiForController & BrokerApiForTeam;
export type BodyOf<Path extends keyof Api> = Api[Path]['body'];
export type ReplyOf<Path extends keyof Api> = Api[Path]['reply'];

const printable = (maxLength: number) => Type.String({ minLength: 1, maxLength, pattern: '^[!-~]*$' });

export const Name = printable(256);
export const Printable = printable(4096);
export const Uuid = Type.String({ pattern: '^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$' });
export const Actor = closed({ id: Uuid, name: Type.String() });
export const Owner = Type.Union([Uuid, Type.Literal(SHARED)]);
export const HOLDER = { workspace_id: Name, assistant: Name, owner_id: Owner };
export const INTEGRATION = { ...HOLDER, provider: Name };
