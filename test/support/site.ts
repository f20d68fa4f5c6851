import { once } from 'node:events';
import { createServer } from 'node:http';

/** A site on loopback that hands out a login at /login, and notes the cookie that each visit to /account brings. */
export async function startLoginSite(more = '') {
  const visits: string[] = [];
  const server = createServer(({ url, headers }, response) => {
    if (url === '/login') response.setHeader('set-cookie', 'session=signed-in; Max-Age=86400');
    if (url === '/account') visits.push(headers.cookie ?? 'none');
    response.setHeader('content-type', 'text/html').end(`<title>The site</title>${more}`);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${(server.address() as { port: number }).port}`;
  return {
    url,
    visits,
    open: (path: string) => ({ actions: [{ type: 'open', command: ['firefox-esr', url + path], window: 'The site' }] }),
    [Symbol.dispose]() {
      server.close().closeAllConnections();
    },
  };
}

/** Pages on loopback, by path. */
export async function startPages(pages: Record<string, string>) {
  const visits: string[] = [];
  const server = createServer(({ url = '' }, response) => {
    visits.push(url);
    response.setHeader('content-type', 'text/html; charset=utf-8').end(pages[url] ?? '');
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    visits,
    url: `http://127.0.0.1:${(server.address() as { port: number }).port}/`,
    [Symbol.dispose]() {
      server.close().closeAllConnections();
    },
  };
}
