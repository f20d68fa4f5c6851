// Which proxy, if any, the environment names for an address.
import { BlockList, isIP } from 'node:net';
import { unescape as percentDecoded } from 'node:querystring';
import { usageError } from '../../base/errors.ts';

export type ProxyChoice = {
  /** The variable that names it, as the user spelt it. */
  variable: string;
  /** Without the user name and password, so it can be shown. */
  origin: string;
  authorization?: string;
  /** Each form of the credentials that a server could quote. */
  secrets: string[];
};

/** This machine, and a container's names for its host. To a proxy they would mean the proxy's own. */
const neverProxied = 'localhost 127.0.0.0/8 ::1 0.0.0.0 host.docker.internal host.containers.internal';

/** As with curl, lower case wins. An empty variable is as good as none. */
function setting(env: NodeJS.ProcessEnv, name: string): { variable: string; value: string } {
  const variable = env[name]?.trim() ? name : name.toUpperCase();
  return { variable, value: env[variable]?.trim() ?? '' };
}

const bare = (host: string): string => host.replace(/^\[(.*)\]$/, '$1').replace(/\.$/, '');
const familyOf = (address: string): 'ipv4' | 'ipv6' => (isIP(address) === 6 ? 'ipv6' : 'ipv4');

function isInRange(address: string, range: string): boolean {
  const [, start = '', bits] = /^([^/]*)(?:\/(\d+))?$/.exec(range) ?? [];
  const most = isIP(start) === 6 ? 128 : 32;
  if (!isIP(start) || Number(bits) > most) return false;
  const list = new BlockList();
  list.addSubnet(start, Number(bits ?? most), familyOf(start));
  return list.check(address, familyOf(address));
}

function exempts(entry: string, url: URL): boolean {
  const [, name = entry, port] = /^(\[.*\]|[^:]*):(\d+)$/.exec(entry) ?? [];
  if (port && port !== (url.port || (url.protocol === 'https:' ? '443' : '80'))) return false;
  if (name === '*') return true;
  const host = bare(url.hostname);
  return isIP(host) ? isInRange(host, bare(name)) : `.${host}`.endsWith(`.${bare(name).replace(/^\*?\./, '')}`);
}

export function proxyFor(address: string, env: NodeJS.ProcessEnv = process.env): ProxyChoice | undefined {
  const url = new URL(address);
  const { variable, value } = setting(env, url.protocol === 'https:' ? 'https_proxy' : 'http_proxy');
  const exemptions = `${neverProxied} ${setting(env, 'no_proxy').value}`.toLowerCase().match(/[^\s,]+/g) ?? [];
  if (!value || exemptions.some((entry) => exempts(entry, url))) return undefined;

  const proxy = URL.parse(value.includes('://') ? value : `http://${value}`);
  // A bare / ? or # in a password ends the host early, and part of the password would be shown as the port.
  if (!proxy || !/^https?:$/.test(proxy.protocol) || (proxy.pathname + proxy.search + proxy.hash).includes('@')) {
    throw usageError(
      `${variable} is not the address of an HTTP proxy: write it like http://proxy:3128 or http://user:password@proxy:3128, with the password percent-encoded, or add ${url.hostname} to NO_PROXY.`,
    );
  }
  const { origin, username, password } = proxy;
  if (!username && !password) return { variable, origin, secrets: [] };
  const token = Buffer.from(percentDecoded(`${username}:${password}`)).toString('base64');
  const secret = password || username;
  return { variable, origin, authorization: `Basic ${token}`, secrets: [token, secret, percentDecoded(secret)] };
}
