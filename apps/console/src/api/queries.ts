import { MutationCache, QueryCache, QueryClient, queryOptions, useQuery } from '@tanstack/react-query';
import type { Operation } from '@tokenward/api';
import { isLive } from '@tokenward/contracts';
import { useEffect } from 'react';
import { useTranslation } from 'react-i18next';
import { onSessionChange } from '../session/token';
import { useWorkspace } from '../shell/workspace';
import { api, ApiError, ok } from './client';

/** How often a page that shows live things looks again, while it is in view. */
export const LIVE_MS = 2_000;
/** How soon it shows that someone else has paused or resumed something. */
const PAUSE_MS = 15_000;

export const queryClient = new QueryClient({
  defaultOptions: {
    queries: {
      retry: (failures, error) => failures < 1 && !(error instanceof ApiError),
      networkMode: 'always',
    },
    // By default, an approval made offline would be held, and sent whenever the network came back.
    mutations: { networkMode: 'always' },
  },
  queryCache: new QueryCache({
    onError(error, query) {
      // The person may have lost a role, or been removed from the workspace.
      const shutOut = error instanceof ApiError && ['forbidden', 'not_found'].includes(error.code);
      if (shutOut && query.queryKey[0] !== 'me') {
        void queryClient.invalidateQueries({ queryKey: ['me'] });
      }
    },
  }),
  // Any change can show on any page, and there are few queries, so all are read again.
  mutationCache: new MutationCache({ onSettled: () => readAgain() }),
});

// Nothing that was read under one session may show under the next.
onSessionChange(() => queryClient.clear());

export function readAgain(): void {
  void queryClient.invalidateQueries();
}

export function useMe() {
  return useQuery({ queryKey: ['me'], queryFn: () => ok(api.GET('/v1/me')), refetchInterval: PAUSE_MS });
}

export function useProviders() {
  return useQuery({
    queryKey: ['providers'],
    queryFn: async () => (await ok(api.GET('/v1/providers'))).items,
  });
}

/** Without their Actions' schemas, which may take 16 MiB for each. */
export function useAssistants() {
  const { path } = useWorkspace();
  const queryFn = async () =>
    (
      await ok(
        api.GET('/v1/workspaces/{workspace}/assistants', { params: { path, query: { schemas: 'false' } } }),
      )
    ).items;
  return useQuery({ queryKey: ['assistants', path], queryFn });
}

export function useAssistant(assistant: string) {
  const path = { ...useWorkspace().path, assistant };
  const queryFn = () =>
    ok(api.GET('/v1/workspaces/{workspace}/assistants/{assistant}', { params: { path } }));
  return useQuery({ queryKey: ['assistant', path], queryFn });
}

/** The first hundred keys: of the workspace, of a person, or with `none` of nobody. */
export function useFirstKeys(owner?: string) {
  const { path } = useWorkspace();
  const params = { path, query: { owner, limit: '100' } };
  const queryFn = () => ok(api.GET('/v1/workspaces/{workspace}/keys', { params }));
  return useQuery({ queryKey: ['first-keys', params], queryFn });
}

type OperationPath = { workspace: string; id: string };

export const readOperation = (path: OperationPath): Promise<Operation> =>
  ok(api.GET('/v1/workspaces/{workspace}/operations/{id}', { params: { path } }));

const operationQuery = (path: OperationPath, ...key: string[]) =>
  queryOptions({
    queryKey: ['operation', path, ...key],
    queryFn: () => readOperation(path),
    refetchInterval: ({ state: { data } }) =>
      data?.request?.barred === 'paused'
        ? PAUSE_MS
        : data !== undefined && isLive(data.status) && LIVE_MS / 2,
  });

/** It is polled while it runs, and followed by the live inbox while it waits. */
export function useOperation(id: string) {
  return useQuery(operationQuery({ ...useWorkspace().path, id }, 'followed'));
}

/** One of perhaps a hundred, so it is read again only while it runs, or when its `version` in a list changes. */
export function useListedOperation(id: string, version: string | undefined) {
  const { language } = useTranslation().i18n;
  const options = operationQuery({ ...useWorkspace().path, id }, language);
  const query = useQuery({ ...options, staleTime: 'static', gcTime: 0 });
  const { refetch, data } = query;
  // The list holds those that wait. A reading that was under way when the list changed may be behind it too.
  const differs = data !== undefined && version !== (data.request && data.updated_at);
  useEffect(() => void (differs && refetch()), [differs, version, refetch]);
  return query;
}

/** Shows an operation as a reply gave it, unless something newer shows already. */
export function showOperation(path: OperationPath, next: Operation): void {
  const queries = { queryKey: ['operation', path] };
  // A reading that is under way may be older.
  void queryClient.cancelQueries(queries);
  queryClient.setQueriesData<Operation>(queries, (shown) =>
    shown && shown.updated_at > next.updated_at ? shown : next,
  );
}

/** Gives the operation as it then is, which may have ended in another way first. */
export async function cancelOperation(path: OperationPath): Promise<Operation> {
  const next = await ok(api.POST('/v1/workspaces/{workspace}/operations/{id}/cancel', { params: { path } }));
  showOperation(path, next);
  return next;
}
