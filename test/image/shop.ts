// A container with the shop of test/fixtures on its own loopback, under several names. Only shop.test has a certificate.
import { chmodSync, copyFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { vi } from 'vitest';
import { connect } from '../../index.ts';
import { tokens } from '../support/cli.ts';
import { fixture, tempFolder } from '../support/files.ts';
import { type ContainerOptions, engineCommand, startContainer } from './engine.ts';

/** With its key. */
export async function shopCertificate() {
  const request =
    'req -x509 -newkey rsa:2048 -nodes -subj /CN=shop.test -addext subjectAltName=DNS:shop.test -keyout -';
  return (await execa('openssl', request.split(' '))).stdout;
}

/** `pages` are served by their paths, in place of the shop's form. */
export async function startShop({ flags = [], ...options }: ContainerOptions & { args: string[] }, pages = {}) {
  const project = tempFolder();
  chmodSync(project, 0o755);
  copyFileSync(fixture('shop.mjs'), join(project, 'shop.mjs'));
  writeFileSync(join(project, 'pages.json'), JSON.stringify(pages));
  const pem = await shopCertificate();
  writeFileSync(join(project, 'shop.pem'), pem);
  writeFileSync(join(project, 'trusted.pem'), pem.slice(pem.indexOf('-----BEGIN CERT')));
  const hosts = ['shop.test', 'other.test', 'forged.test', 'frame.test'].map((name) => `--add-host=${name}:127.0.0.1`);
  const env = { NODE_EXTRA_CA_CERTS: '/host/project/trusted.pem' };
  const container = await startContainer({
    ...options,
    project,
    env: { ...env, ...options.env },
    flags: ['--cap-add=NET_ADMIN', ...hosts, ...flags],
  });
  await engineCommand('exec', '--detach', container.name, 'node', '/host/project/shop.mjs');
  await vi.waitFor(() => container.exec('grep', 'ready', '/tmp/shop.log'), { timeout: 30_000, interval: 200 });
  const received = async () => (await container.exec('cat', '/tmp/shop.log')).split('\n').slice(1);
  const desktop = await connect(container.url, { token: tokens.driver, timeout: 30_000 });
  return { ...container, received, desktop, env: { DESKHAND_URL: container.url, DESKHAND_TOKEN: tokens.driver } };
}
