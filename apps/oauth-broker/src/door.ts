import type { BrokerControllerDoor, BrokerTeamDoor } from '@tokenward/contracts';
import Type from 'typebox';

type Doors = BrokerControllerDoor & BrokerTeamDoor;
export type BodyOf<Path extends keyof Doors> = Doors[Path]['body'];
export type ReplyOf<Path extends keyof Doors> = Doors[Path]['reply'];

const printable = (maxLength: number) => Type.String({ minLength: 1, maxLength, pattern: '^[!-~]*$' });

export const Name = printable(256);
export const Printable = printable(4096);
export const PersonId = Type.String({ pattern: '^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$' });
export const INTEGRATION = { workspace_id: Name, assistant: Name, provider: Name };
