// Decides who a request is from. HTTP and WebSocket requests pass through the same checks.
import { createHash, randomBytes, timingSafeEqual } from 'node:crypto';
import type { IncomingMessage } from 'node:http';
import { isIP } from 'node:net';
import { DeskhandError } from '../base/errors.ts';
import type { Role, Tokens } from './tokens.ts';

/** Names that nobody on the internet can point at this machine: those without a dot, and the private domains. */
const privateName = /^[^.]+$|\.(localhost|local|internal|svc)$/;

export class Access {
  readonly #tokens: Tokens;
  readonly #hosts: string[];
  /** Browsers send a cookie to every port of a host. So it is not the token, and is worthless once we have ended. */
  readonly #session = randomBytes(24).toString('base64url');
  readonly #cookieName: string;

  /** `hosts` lists, with commas, the public names by which this desktop is reached. */
  constructor(tokens: Tokens, hosts = '') {
    this.#tokens = tokens;
    this.#hosts = hosts
      .toLowerCase()
      .split(',')
      .map((host) => host.trim());
    this.#cookieName = `deskhand-${createHash('sha256').update(this.#session).digest('hex').slice(0, 12)}`;
  }

  /** Refuses requests that another site's page makes, directly or by pointing its own name at us. */
  checkSource({ headers }: IncomingMessage): void {
    const host = URL.parse(`http://${headers.host ?? ''}`);
    const name = host?.hostname.replace(/^\[|\]$/g, '') ?? '';
    if (!isIP(name) && !privateName.test(name) && !(name && this.#hosts.includes(name))) {
      throw new DeskhandError(
        'forbidden',
        `This desktop is not known as ${JSON.stringify(name)}. Add that name to DESKHAND_HOSTS.`,
      );
    }
    if (headers.origin !== undefined && URL.parse(headers.origin)?.host !== headers.host?.toLowerCase()) {
      throw new DeskhandError('forbidden', "Requests from another site's pages are refused.");
    }
  }

  /** Refuses the call token, unless the route is one for callers. */
  roleOf({ headers }: IncomingMessage, { admitsCallers = false } = {}): Role {
    const bearer = /^Bearer +(\S+)$/i.exec(headers.authorization ?? '')?.[1];
    const role = bearer ? this.#tokens.roleOf(bearer) : this.#hasCookie(headers) ? 'console' : undefined;
    if (role === 'caller' && !admitsCallers)
      throw new DeskhandError('forbidden', 'This token can only call flows. GET /v1/flows lists them.');
    if (role) return role;
    throw new DeskhandError(
      'unauthorized',
      bearer
        ? "That is not this desktop's token: set DESKHAND_TOKEN to the one that it printed."
        : 'Send the header "Authorization: Bearer TOKEN", with the token that the desktop printed.',
    );
  }

  requireConsole(request: IncomingMessage): void {
    if (this.roleOf(request) !== 'console') {
      throw new DeskhandError(
        'forbidden',
        'This route is for a person, and needs the console token (DESKHAND_CONSOLE_TOKEN).',
      );
    }
  }

  cookie(secure: boolean): string {
    return `${this.#cookieName}=${this.#session}; Path=/; HttpOnly; SameSite=Strict${secure ? '; Secure' : ''}`;
  }

  #hasCookie(headers: IncomingMessage['headers']): boolean {
    // A page on another port of this host counts as the same site, and its images and links carry no Origin.
    if (headers['sec-fetch-site'] === 'same-site' || headers['sec-fetch-site'] === 'cross-site') return false;
    const wanted = Buffer.from(`${this.#cookieName}=${this.#session}`);
    return (headers.cookie ?? '').split(';').some((cookie) => {
      const given = Buffer.from(cookie.trim());
      return given.length === wanted.length && timingSafeEqual(given, wanted);
    });
  }
}
