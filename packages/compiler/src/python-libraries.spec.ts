import { expect, test } from '@jest/globals';
import { describeConfined, diagnosticsOf, FORMAT_2 } from '../test/harness.js';

const LIBRARIES = {
  '.libraries/at_import.py': 'import subprocess\nsubprocess.run(["true"])',
  '.libraries/grpc.py': '',
  '.libraries/grpcio-1.0.dist-info/METADATA': 'Name: grpcio\nVersion: 1.0',
  '.libraries/grpcio-1.0.dist-info/top_level.txt': 'grpc',
  '.libraries/cache.py': `
import socket
class Client:
    def get(self):
        with self._connect() as connection: return connection.recv(1)
    def _connect(self): return socket.socket()
def convert():
    import subprocess
    return subprocess.check_output(["true"])
def maybe(remote=False):
    if not remote: return None
    return Client().get()
def careful():
    try: return convert()
    except OSError: return None`,
};

const action = (top: string, body: string) => ({
  ...FORMAT_2,
  ...LIBRARIES,
  'actions/go.py': `from shimpz import action
${top}
@action(description="Go.", effect="read_only")
def run() -> dict:
    ${body}
    return {}`,
});

describeConfined("an Assistant's Python libraries", () => {
  test('are refused, by name, where they are certain to need a socket or a child process', async () => {
    const top = 'import grpc\nfrom smtplib import SMTP\nimport at_import\nimport cache';
    const found = await diagnosticsOf(
      action(top, 'client = cache.Client()\n    client.get()\n    cache.convert()'),
    );
    expect(found.map(({ line, message }) => `${line} ${message.split(',')[0]}`)).toEqual([
      '2 `grpcio` needs a socket',
      '3 `smtplib` needs a socket',
      '4 `at_import` needs a child process',
      '9 `cache` needs a socket',
      '10 `cache` needs a child process',
    ]);
  });

  test('pass where they only can use one', async () => {
    const top = 'import cache\ntry: import redis\nexcept ImportError: pass';
    expect(await diagnosticsOf(action(top, 'cache.Client(), cache.maybe(), cache.careful()'))).toEqual([]);
  });

  test('must have been packed for this Python', async () => {
    const wheel = { '.libraries/grpcio-1.0.dist-info/WHEEL': 'Tag: cp39-cp39-win_amd64' };
    expect(await diagnosticsOf({ ...action('', 'pass'), ...wheel })).toMatchObject([
      { message: expect.stringMatching(/`grpcio`.*tokenward pack --python-version 3.\d+ --platform \w+/) },
    ]);
  });
});
