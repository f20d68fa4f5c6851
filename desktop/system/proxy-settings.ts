// Tells apps where the guards' proxy is, and whom to trust there. One that ignores this gets no connection at all.
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

export type ProxySettings = { port: number; certificate?: string };

export function proxyEnvironment(settings: ProxySettings | undefined, folder: string): Record<string, string> {
  if (!settings) return {};
  const url = `http://127.0.0.1:${settings.port}`;
  const env = { http_proxy: url, https_proxy: url, HTTP_PROXY: url, HTTPS_PROXY: url, NODE_USE_ENV_PROXY: '1' };
  if (!settings.certificate) return env;
  const bundle = join(folder, 'certificates.pem');
  writeFileSync(bundle, readFileSync('/etc/ssl/certs/ca-certificates.crt', 'utf8') + settings.certificate);
  return {
    ...env,
    SSL_CERT_FILE: bundle,
    CURL_CA_BUNDLE: bundle,
    REQUESTS_CA_BUNDLE: bundle,
    NODE_EXTRA_CA_CERTS: bundle,
  };
}

/** The image's Firefox policy installs this file if it is there. A kept home may have one from an earlier desktop. */
export function pointFirefoxAt(settings: ProxySettings | undefined, home: string): void {
  const path = join(home, '.mozilla/certificates/deskhand.pem');
  rmSync(path, { force: true });
  if (!settings?.certificate) return;
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, settings.certificate);
}
