// A small web portal on loopback. It notes what it is sent, which is what the tests go by.
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { buffer } from 'node:stream/consumers';

type Page = string | ((request: IncomingMessage, response: ServerResponse) => unknown);

export const orderForm = `<!doctype html><title>New order</title><h1>New order</h1>
<style>label { display: block; margin: 6px }</style>
<form method=post action=/orders>
  <label>Customer <input name=customer></label>
  <label>Street <input name=street></label>
  <label>City <input name=city value=Leeds></label>
  <label>Email <input name=email type=email></label>
  <label>Reference <input name=reference></label>
  <label>Quantity <input name=quantity type=number></label>
  <label>Note <textarea name=note></textarea></label>
  <label>Country <select name=country><option value=gb>Britain<option value=jp>Japan<option value=pe>Peru</select></label>
  <label><input type=checkbox name=urgent> Urgent</label>
  <label><input type=radio name=pay value=invoice checked> Invoice</label>
  <label><input type=radio name=pay value=card> Card</label>
  <button>Place order</button>
</form>`;

/** `OTHER` in a page stands for this portal under another host name, which makes it another site. */
export async function startPortal(pages: Record<string, Page>) {
  const visits: string[] = [];
  /** The fields of each form that was posted. A file is given as `name: content`. */
  const posts: Record<string, string>[] = [];
  const server = createServer((request, response) => void answer(request, response));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address() as { port: number };

  async function answer(request: IncomingMessage, response: ServerResponse) {
    const { url = '', method, headers } = request;
    if (url !== '/favicon.ico') visits.push(url);
    if (method === 'POST') {
      const body = new Response(await buffer(request), { headers: { 'content-type': headers['content-type'] ?? '' } });
      const fields: Record<string, string> = {};
      for (const [name, value] of await body.formData())
        fields[name] = typeof value === 'string' ? value : `${value.name}: ${await value.text()}`;
      posts.push(fields);
    }
    const page =
      pages[url.replace(/\?.*/, '')] ?? (method === 'POST' ? '<title>Saved</title><h1>Saved</h1>' : undefined);
    response.setHeader('content-type', 'text/html; charset=utf-8');
    if (typeof page === 'function') return void page(request, response);
    response
      .writeHead(page === undefined ? 404 : 200)
      .end(page?.replaceAll('OTHER', `http://localhost:${port}`) ?? 'No such page');
  }

  return {
    visits,
    posts,
    url: `http://127.0.0.1:${port}`,
    [Symbol.dispose]() {
      server.close().closeAllConnections();
    },
  };
}
