// The fetch for providers and webhooks. Unlike Node's, it uses the environment's proxy, and waits for an answer as long as it is told.
import type { Dispatcher, Pool } from 'undici';
import { type ProxyChoice, proxyFor } from './proxy.ts';
import { whyUnreached } from './unreached.ts';

type Undici = typeof import('undici');

/** How long a proxy has to open a tunnel. No signal ends that wait, and it keeps the program from exiting. */
const tunnelLimitMs = 30_000;

const dispatchers = new Map<string, Dispatcher>();

function loadUndici(): Promise<Undici> {
  // undici takes over the whole program's fetch, unless Node's own copy has loaded first. This loads it.
  new Headers();
  return import('undici');
}

function dispatcherFor({ Agent, Pool, ProxyAgent }: Undici, proxy: ProxyChoice | undefined): Dispatcher {
  const key = `${proxy?.origin} ${proxy?.authorization}`;
  const factory = (origin: string | URL, options: object): Pool =>
    new Pool(origin, { ...options, headersTimeout: 0, bodyTimeout: 0 });
  const clientFactory = (origin: URL, options: object): Pool =>
    new Pool(origin, { ...options, headersTimeout: tunnelLimitMs });
  // Most proxies open tunnels to port 443 alone, so plain HTTP is sent without one.
  const dispatcher =
    dispatchers.get(key) ??
    (proxy
      ? new ProxyAgent({ uri: proxy.origin, token: proxy.authorization, proxyTunnel: false, factory, clientFactory })
      : new Agent({ factory }));
  dispatchers.set(key, dispatcher);
  return dispatcher;
}

/** Only `init.signal` ends the wait for an answer. It rejects with an `Unreached` where the cause is known. */
export async function fetchOutside(input: string | URL | Request, init: RequestInit = {}): Promise<Response> {
  const undici = await loadUndici();
  // Node's classes and undici's do not take each other's objects.
  const request = new Request(input, init);
  const { url, method, redirect } = request;
  const proxy = proxyFor(url);
  const response = await undici
    .fetch(url, {
      method,
      redirect,
      headers: [...request.headers],
      // A Blob can be sent again after a redirect.
      body: request.body && (await request.blob()),
      signal: init.signal,
      dispatcher: dispatcherFor(undici, proxy),
    })
    .catch((error: unknown) => {
      throw whyUnreached(error, new URL(url), proxy) ?? error;
    });
  // Some gateways invent a status above any that a Response takes.
  return new Response(response.body as ReadableStream | null, {
    status: Math.min(response.status, 599),
    headers: [...response.headers],
  });
}
