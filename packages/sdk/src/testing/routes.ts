// The build replaces this module's code with its value.
import { loadCatalog } from '@tokenward/catalog';

export interface Route {
  method: string;
  host: string;
  path: string;
  access: 'read' | 'write';
  graphql?: boolean;
  sample?: unknown;
}

const routes = [...loadCatalog().values()].flatMap(({ api_hosts, scopes }) =>
  Object.values(scopes)
    .flatMap((scope) => scope.routes)
    .flatMap((route) => {
      const { method, path, access, graphql, sample }: Omit<Route, 'host'> = route;
      return (route.host ? [route.host] : api_hosts).map((host) =>
        JSON.stringify({ method, host, path, access, graphql, sample }),
      );
    }),
);

/** The catalog's routes, each once for each of its hosts. */
export const ROUTES = [...new Set(routes)].map((route) => JSON.parse(route) as Route);
