import type { Operation } from '@tokenward/api';

/** Many keys have one name, as an MCP client's is named after the client, so a key comes with its owner. */
export const callerLabel = ({ name, person }: Operation['caller']): string =>
  person ? `${name} (${person})` : name;
