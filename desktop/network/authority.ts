// A certificate authority that lives and dies with one desktop. Its key is in a folder that only the controller can enter.
import { randomBytes } from 'node:crypto';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { isIP } from 'node:net';
import { join } from 'node:path';
import { createSecureContext, type SecureContext } from 'node:tls';
import { execa } from 'execa';

const keptCertificates = 500;
const newKey = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc -days 365 -config /dev/null'.split(' ');

export class Authority {
  readonly certificate: string;
  readonly #folder: string;
  readonly #contexts = new Map<string, Promise<SecureContext>>();

  static async create(): Promise<Authority> {
    const folder = mkdtempSync(`/tmp/deskhand-${process.pid}-`);
    const extensions = [
      'basicConstraints=critical,CA:TRUE,pathlen:0',
      'keyUsage=critical,keyCertSign',
      'subjectKeyIdentifier=hash',
    ];
    await openssl(
      folder,
      ['-subj', `/CN=deskhand ${randomBytes(6).toString('hex')}`, '-keyout', 'ca.key', '-out', 'ca.pem'],
      extensions,
    );
    return new Authority(folder);
  }

  private constructor(folder: string) {
    this.#folder = folder;
    this.certificate = readFileSync(join(folder, 'ca.pem'), 'utf8');
  }

  contextFor(host: string): Promise<SecureContext> {
    const context = this.#contexts.get(host) ?? this.#issue(host);
    this.#contexts.set(host, context);
    if (this.#contexts.size > keptCertificates) this.#contexts.delete(this.#contexts.keys().next().value ?? '');
    return context;
  }

  close(): void {
    rmSync(this.#folder, { recursive: true, force: true });
  }

  async #issue(host: string): Promise<SecureContext> {
    // The name comes from an app, and goes into openssl's own little language.
    if (!isIP(host) && !/^[\w.-]{1,253}$/.test(host)) throw new Error('not a host name');
    const extensions = [
      `subjectAltName=${isIP(host) ? 'IP' : 'DNS'}:${host}`,
      'extendedKeyUsage=serverAuth',
      'authorityKeyIdentifier=keyid',
    ];
    const both = await openssl(
      this.#folder,
      '-subj /O=deskhand -CA ca.pem -CAkey ca.key -keyout -'.split(' '),
      extensions,
    );
    // The desktop's browser knows the authority only by its key, which it must find in the chain.
    return createSecureContext({ key: both, cert: `${both}\n${this.certificate}` });
  }
}

async function openssl(cwd: string, args: string[], extensions: string[]): Promise<string> {
  const all = [...newKey, ...args, ...extensions.flatMap((extension) => ['-addext', extension])];
  return (await execa('openssl', all, { cwd, env: { PATH: process.env.PATH }, extendEnv: false })).stdout;
}
