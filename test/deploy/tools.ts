// The programs that deployments are tested with. docs/deploying.md says how to install them.
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { delimiter, join } from 'node:path';
import { root } from '../support/files.ts';

export const toolFolders = [
  join(root, '.tools/deploy/bin'),
  join(root, '.tools/deploy/lib/podman'),
  ...(process.env.PATH ?? '').split(delimiter),
  '/usr/lib/podman',
  '/usr/libexec/podman',
];

export const toolEnv = { PATH: toolFolders.join(delimiter) };

/** For `describe.skipIf`. With DESKHAND_TEST_DEPLOY set, as in CI, what would be a skip is a failure. */
export function cannotTest(what: string, programs: string[], conditions: Record<string, boolean> = {}) {
  const lacking = [
    ...programs.filter((name) => !toolFolders.some((folder) => existsSync(join(folder, name)))),
    ...Object.keys(conditions).filter((name) => !conditions[name]),
  ];
  if (lacking.length === 0) return false;
  const reason = `the tests of ${what} need ${lacking.join(', ')}. See docs/deploying.md.`;
  if (process.env.DESKHAND_TEST_DEPLOY) throw new Error(`DESKHAND_TEST_DEPLOY is set, but ${reason}`);
  process.stderr.write(`Skipping: ${reason}\n`);
  return true;
}

export async function freePorts(count: number) {
  const servers = Array.from({ length: count }, () => createServer().listen(0, '127.0.0.1'));
  await Promise.all(servers.map((server) => once(server, 'listening')));
  const ports = servers.map((server) => (server.address() as AddressInfo).port);
  await Promise.all(servers.map((server) => server[Symbol.asyncDispose]()));
  return ports;
}
