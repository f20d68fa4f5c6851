// Says why a request did not get to its server, and what to do about it.
import { codeOf, messageOf } from '../../base/errors.ts';
import type { ProxyChoice } from './proxy.ts';

const noConnectionCodes =
  /^(ECONNREFUSED|ENOTFOUND|EAI_AGAIN|E(HOST|NET)UNREACH|ETIMEDOUT|UND_ERR_(CONNECT|HEADERS)_TIMEOUT)$/;
const untrustedCodes = /SELF_SIGNED|UNABLE_TO_(GET_ISSUER|VERIFY_LEAF)|CERT_UNTRUSTED/;

/** An error and its causes, the first cause last. Fetch and then each SDK wrap a failure in errors of their own. */
export function chainOf(error: unknown): Error[] {
  return error instanceof Error ? [error, ...chainOf(error.cause)] : [];
}

export function systemCode(error: unknown): string | undefined {
  return chainOf(error).map(codeOf).findLast(Boolean);
}

export class Unreached extends Error {
  readonly why: string;
  /** Without one, the address itself may be wrong. */
  readonly fix: string | undefined;
  readonly retryable: boolean;

  constructor(why: string, fix: string | undefined, retryable: boolean) {
    // An SDK drops any error whose message speaks of a timeout, so the reason is kept apart.
    super('The request did not get to the server.');
    this.why = why;
    this.fix = fix;
    this.retryable = retryable;
  }
}

function refusal(status: number, { hostname }: URL, { origin, variable, authorization }: ProxyChoice): Unreached {
  const why = `the proxy at ${origin} answered ${status}`;
  const login = authorization
    ? `correct the user name and password in ${variable}`
    : `put a user name and password in ${variable}, as in http://user:password@proxy:3128`;
  if (status === 407) return new Unreached(why, login, false);
  const retryable = status >= 500 || status === 408 || status === 429;
  const fix = retryable ? `check that it can reach ${hostname}` : `have it allow ${hostname}`;
  return new Unreached(why, `${fix}, or add that host to NO_PROXY`, retryable);
}

/** Nothing, if the connection broke in some other way. */
export function whyUnreached(error: unknown, url: URL, proxy: ProxyChoice | undefined): Unreached | undefined {
  const code = systemCode(error) ?? '';
  // undici gives a proxy's status only in its message.
  const status = /^Proxy .*\((\d{3})\)/.exec(messageOf(chainOf(error).at(-1)))?.[1];
  if (proxy && status) return refusal(Number(status), url, proxy);
  if (untrustedCodes.test(code)) {
    const fix = process.env.NODE_EXTRA_CA_CERTS
      ? "check that the file in NODE_EXTRA_CA_CERTS can be read, and holds its authority's certificate as PEM"
      : "set NODE_EXTRA_CA_CERTS to a PEM file with the certificate of your network's or server's authority";
    return new Unreached(`the certificate is not trusted, ${code}`, fix, false);
  }
  if (code.includes('CERT')) {
    return new Unreached(`the certificate is not valid, ${code}`, "check the address and this machine's clock", false);
  }
  const isUnconnected = noConnectionCodes.test(code) || /SSL|TLS/.test(code);
  if (!proxy) return isUnconnected ? new Unreached(code, undefined, true) : undefined;
  if (!isUnconnected && !chainOf(error).some((each) => codeOf(each) === 'UND_ERR_PRX_CONN')) return undefined;
  const fix = `check ${proxy.variable}, or add ${url.hostname} to NO_PROXY`;
  return new Unreached(`no connection through the proxy at ${proxy.origin}, ${code}`, fix, true);
}
