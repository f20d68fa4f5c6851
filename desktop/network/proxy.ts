// The one way out for a guarded desktop's apps. The firewall closes every other.
import { lookup } from 'node:dns';
import { type IncomingMessage, type ServerResponse, STATUS_CODES } from 'node:http';
import { BlockList, isIP, type LookupFunction, type Socket } from 'node:net';
import { RequestError, Server } from 'proxy-chain';
import { bracketed } from '../../base/text.ts';
import type { Guards } from '../../protocol/guards.ts';
import {
  type Endpoint,
  endpointOf,
  type HostRule,
  parseHostRule,
  parseRequestRule,
  plainHost,
  plainPath,
  type RequestRule,
} from '../../protocol/network-rules.ts';
import type { Answer, Consent, Question } from '../../protocol/questions.ts';
import type { Journal } from '../guard/journal.ts';
import { Authority } from './authority.ts';
import { logOf } from './fields.ts';
import { type Inspected, Inspector } from './inspector.ts';

/** The desktop's side. It is there before any app runs. */
export type Overseer = {
  journal: Journal;
  scrub: (text: string) => string;
  /** During a takeover, what is sent is the person's, and goes into no record. */
  isPrivate: () => boolean;
  ask: (question: Omit<Question, 'typed'>, signal: AbortSignal) => Promise<Consent>;
};

/** A page asks for the same things over and over. */
const repeatRefusalMs = 30_000;

const linkLocal = new BlockList();
linkLocal.addSubnet('169.254.0.0', 16);
linkLocal.addSubnet('fe80::', 10, 'ipv6');

export const isLinkLocal = (address: string): boolean =>
  linkLocal.check(address, isIP(address) === 6 ? 'ipv6' : 'ipv4');

/** Whoever owns an allowed name can point it anywhere, also at a cloud's own services. */
const carefulLookup: LookupFunction = (host, options, done) =>
  lookup(host, options, (error, found, family) => {
    const addresses = error ? [] : typeof found === 'string' ? [found] : found.map(({ address }) => address);
    done(error ?? (addresses.some(isLinkLocal) ? new Error(`${host} has a link-local address`) : null), found, family);
  });

export class GuardProxy extends Server {
  overseer: Overseer | undefined;
  readonly authority: Authority | undefined;
  readonly #allowed: HostRule[] | undefined;
  readonly #hold: RequestRule[];
  readonly #block: RequestRule[];
  readonly #inspector: Inspector | undefined;
  /** What a person has allowed from now on. The query counts, as many shops name the operation there. */
  readonly #trusted = new Set<string>();
  readonly #refusedAt = new Map<string, number>();

  static async start(guards: Guards): Promise<GuardProxy> {
    const inspects = Boolean(guards.hold?.length || guards.block?.length);
    const proxy = new GuardProxy(guards, inspects ? await Authority.create() : undefined);
    await proxy.listen();
    return proxy;
  }

  private constructor({ allowHost = [], offline, hold = [], block = [] }: Guards, authority: Authority | undefined) {
    super({ port: 0, host: '127.0.0.1' });
    this.authority = authority;
    this.#allowed = offline || allowHost.length > 0 ? allowHost.map(parseHostRule) : undefined;
    this.#hold = hold.map(parseRequestRule);
    this.#block = block.map(parseRequestRule);
    this.#inspector =
      authority &&
      new Inspector(authority, {
        lookup: carefulLookup,
        concerns: (request) => this.#ruleFor(request) !== undefined,
        judge: (request, body, signal) => this.#judge(request, body, signal),
        refuse: (place, message) => this.refuse(place, message),
      });
    this.server.requestTimeout = 0; // A request may wait long for a person.
    this.prepareRequestFunction = ({ hostname, port }) => {
      const place = { host: plainHost(hostname), port };
      const objection = this.objectionTo(place);
      if (!objection) return { dnsLookup: carefulLookup as typeof lookup };
      this.refuse(place, objection);
      throw new RequestError(`deskhand refused this connection: ${objection}.`, 403);
    };
  }

  override async onRequest(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const url = URL.parse(request.url ?? '');
    if (url?.protocol === 'http:' && this.#inspects(endpointOf(url))) return this.#inspector?.handle(request, response);
    // A server goes by this header, so it must not name another site than the one that was judged.
    if (url)
      request.rawHeaders = request.rawHeaders.map((item, at, all) =>
        at % 2 && all[at - 1]?.toLowerCase() === 'host' ? url.host : item,
      );
    await super.onRequest(request, response);
  }

  override async onConnect(request: IncomingMessage, socket: Socket, head: Buffer): Promise<void> {
    const url = URL.parse(`connect://${request.url}`);
    if (!url?.port || !this.#inspects(endpointOf(url))) return super.onConnect(request, socket, head);
    socket.write('HTTP/1.1 200 Connection Established\r\n\r\n');
    if (head.length > 0) socket.unshift(head);
    await this.#inspector?.adopt(socket, endpointOf(url)).catch(() => socket.destroy());
  }

  refuse({ host, port }: Endpoint, why: string): void {
    const name = this.overseer?.scrub(`${bracketed(host)}:${port}`) ?? '';
    const now = performance.now();
    for (const [key, at] of this.#refusedAt)
      if (now - at > repeatRefusalMs || this.#refusedAt.size > 1000) this.#refusedAt.delete(key);
    if (this.#refusedAt.has(name + why) || this.overseer?.isPrivate()) return;
    this.#refusedAt.set(name + why, now);
    this.overseer?.journal.add({
      type: 'refusal',
      host: name,
      message: `A connection to ${name} was refused: ${why}.`,
    });
  }

  async end(): Promise<void> {
    await this.close(true);
    this.authority?.close();
  }

  /** Why a reply is the proxy's own and not the server's, if it is. proxy-chain has statuses of its own for that. */
  ownAnswer(status: number, headers: Record<string, string>): string | undefined {
    if (status >= 590 && status < 600) return `its server could not be reached (${STATUS_CODES[status]})`;
    return this.#inspector?.reasonIn(headers);
  }

  objectionTo(place: Endpoint): string | undefined {
    if (this.#allowed) {
      if (this.#allowed.some((rule) => rule.matches(place))) return undefined;
      return this.#allowed.length > 0 ? 'it is not one of the allowed hosts' : 'this desktop is offline';
    }
    const isNamed = [...this.#hold, ...this.#block].some(({ host }) => host.matches(place));
    return isIP(place.host) && !isNamed
      ? 'a bare address could lead past --hold or --block. Name it with --allow-host'
      : undefined;
  }

  #inspects(place: Endpoint): boolean {
    return !this.objectionTo(place) && [...this.#hold, ...this.#block].some(({ host }) => host.matches(place));
  }

  #ruleFor({ methods, url }: Inspected): RequestRule | undefined {
    return [...this.#block, ...this.#hold].find((rule) => methods.some((method) => rule.matches(method, url)));
  }

  async #judge(inspected: Inspected, body: Buffer = Buffer.alloc(0), signal: AbortSignal): Promise<string | undefined> {
    if (!this.overseer) return 'the desktop is not ready';
    const { journal, scrub, ask, isPrivate } = this.overseer;
    const isLogged = !isPrivate();
    const { methods, url, headers } = inspected;
    const request = await logOf(methods.join(' as '), url, headers, body, scrub);
    const rule = this.#ruleFor(inspected);
    const log = (outcome: 'sent' | 'blocked' | 'denied' | 'abandoned' | 'withdrawn'): undefined => {
      if (isLogged) journal.add({ type: 'request', outcome, rule: rule?.text, ...request });
    };
    const path = `${request.method} ${url.origin}${plainPath(url.pathname)}${url.search}`;
    if (rule && this.#block.includes(rule))
      return log('blocked') ?? 'this is a dry run, so it was recorded and dropped';
    if (!rule || this.#trusted.has(path)) return log('sent');
    const question = {
      kind: 'approval' as const,
      reason: `A request matches --hold ${JSON.stringify(rule.text)}.`,
      actions: [],
      request,
    };
    const { decision, always } = await ask(question, signal).catch((): Answer => ({ decision: 'unanswered' }));
    if (signal.aborted) return log('abandoned') ?? 'the app stopped waiting for it';
    if (decision === 'withdrawn') return log('withdrawn') ?? 'a person stepped in while it waited';
    if (decision !== 'approved')
      return log('denied') ?? (decision === 'denied' ? 'a person said no' : 'nobody approved it');
    if (always) this.#trusted.add(path);
    return log('sent');
  }
}
