import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';

export type TcpProxy = Awaited<ReturnType<typeof startTcpProxy>>;

/** Hands connections to loopback ports in turn, as a service name does among containers. */
export async function startTcpProxy(ports: number[]) {
  let turn = 0;
  const clients = new Set<Socket>();
  const server = createServer({ noDelay: true }, (client) => {
    const upstream = connect({ port: ports[turn++ % ports.length]!, host: '127.0.0.1', noDelay: true });
    clients.add(client.on('close', () => clients.delete(client)));
    for (const [from, to] of [
      [client, upstream],
      [upstream, client],
    ] as const) {
      from
        .on('error', () => {})
        .on('close', () => to.destroy())
        .pipe(to);
    }
  });
  const listen = (port: number) => once(server.listen(port, '127.0.0.1').unref(), 'listening');
  await listen(0);
  const { port } = server.address() as AddressInfo;
  return {
    port,
    /** Cuts every connection and refuses new ones, until `during` is done. */
    async down<T>(during: () => Promise<T>): Promise<T> {
      server.close();
      for (const client of clients) client.destroy();
      return during().finally(() => listen(port));
    },
  };
}
