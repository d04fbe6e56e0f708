import type { components } from '@tokenward/api';

type Schemas = components['schemas'];

export type Me = Schemas['Me'];
export type Workspace = Schemas['Workspace'];
export type Provider = Schemas['Provider'];
export type Assistant = Schemas['Assistant'];
export type Action = Schemas['Action'];
export type Integration = Schemas['Integration'];
export type Review = Schemas['Review'];
export type Diagnostic = Schemas['Diagnostic'];
export type Operation = Schemas['Operation'];
export type Request = Schemas['Request'];
export type Status = Operation['status'];
export type AuditEntry = Schemas['AuditEntry'];
export type Hour = Schemas['Hour'];
export type Answer = Omit<Schemas['Response'], 'fingerprint'>;
