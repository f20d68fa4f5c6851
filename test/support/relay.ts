// A TCP relay on loopback that can stop passing bytes without closing anything, as a network does.
import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';
import { onTestFinished } from 'vitest';

type Link = { ends: Socket[]; request: string; held?: (() => void)[] };

export async function startRelay(target: string) {
  const links: Link[] = [];
  let port = Number(new URL(target).port);
  let isStalled = false;
  const server = createServer({ allowHalfOpen: true }, (near) => {
    const far = connect({ port, host: '127.0.0.1', allowHalfOpen: true });
    const link: Link = { ends: [near, far], request: '', held: isStalled ? [] : undefined };
    const pass = (work: () => void) => (link.held ? link.held.push(work) : work());
    links.push(link);
    near.once('data', (bytes) => {
      link.request = String(bytes);
    });
    for (const [from, to] of [[near, far] as const, [far, near] as const]) {
      from.on('data', (bytes) => pass(() => to.write(bytes)));
      from.on('end', () => pass(() => to.end()));
      from.on('error', () => pass(() => to.destroy()));
    }
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const cut = () => {
    for (const end of links.splice(0).flatMap(({ ends }) => ends)) end.destroy();
  };
  onTestFinished(() => {
    cut();
    server.close();
  });
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    stall() {
      isStalled = true;
      for (const link of links) link.held ??= [];
    },
    /** WebSockets that were open stay stalled. */
    recover() {
      isStalled = false;
      for (const { held, request, ends } of links)
        if (held && !/upgrade: websocket/i.test(request)) for (const end of ends) end.destroy();
    },
    /** What was held up arrives after all. */
    deliverLate() {
      for (const link of links) for (const work of link.held?.splice(0) ?? []) work();
    },
    /** Ends every connection, and leads new ones to another server. */
    moveTo(other: string) {
      port = Number(new URL(other).port);
      cut();
    },
  };
}
