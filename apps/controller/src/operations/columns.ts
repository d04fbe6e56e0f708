import type { Answer, AuditEvent, Credentials, HumanRequest, JsonObject } from '@tokenward/contracts';
import type { Operation as Row } from '@tokenward/database';
import type { FileInfo } from '../files/files.api.js';

// The types of an operation's JSON columns.

export const inputOf = (row: Pick<Row, 'input'>): JsonObject => JSON.parse(row.input);
export const fileOf = (row: Pick<Row, 'file'>): FileInfo | null => JSON.parse(row.file ?? 'null');
export const credentialsOf = (row: Pick<Row, 'credentials'>): Credentials => JSON.parse(row.credentials);
export const requestOf = (row: Row): HumanRequest | null => JSON.parse(row.request ?? 'null');
export const answersOf = (row: Pick<Row, 'answers'>): Answer[] => JSON.parse(row.answers);
export const trailOf = (row: Row): AuditEvent[] => JSON.parse(row.trail ?? '[]');
