import type { paths } from './generated/schema';

type Json<Response> = Response extends { content: { 'application/json': infer Body } } ? Body : never;
type Got<Path extends keyof paths> = paths[Path] extends { get: { responses: { 200: infer Response } } }
  ? Json<Response>
  : never;
type InWorkspace<Path extends string> = Got<`/v1/workspaces/{workspace}/${Path}` & keyof paths>;

export type Me = Got<'/v1/me'>;
export type Workspace = Me['workspaces'][number];
export type Provider = Got<'/v1/providers'>['items'][number];
export type Assistant = InWorkspace<'assistants/{assistant}'>;
export type Action = Assistant['actions'][number];
export type Integration = Assistant['integrations'][number];
export type Review = InWorkspace<'reviews/{digest}'>;
export type Diagnostic = Review['warnings'][number];
export type Operation = InWorkspace<'operations/{id}'>;
export type Request = NonNullable<Operation['request']>;
export type Status = Operation['status'];
export type AuditEntry = InWorkspace<'audit'>['items'][number];
export type Hour = InWorkspace<'activity'>['items'][number];
export type Answer = Omit<
  Json<paths['/v1/workspaces/{workspace}/operations/{id}/response']['post']['requestBody']>,
  'fingerprint'
>;
