// Every Playwright gives its line out of a page the same name. With two on one page, each hears the other's calls of an
// exposed function, and fails them. So the desktop's own goes by another name, and a client's works as usual.
import type { CdpClient, CdpMessage } from './pipe.ts';

export function withOwnBindings(client: CdpClient): CdpClient {
  const send = client.send.bind(client);
  client.send = (message) => {
    const texts = Object.entries(message.params ?? {}).map(([name, value]) => [
      name,
      typeof value === 'string' ? value.replaceAll('__playwright__binding__', '__deskhand__binding__') : value,
    ]);
    send({ ...message, params: Object.fromEntries(texts) as CdpMessage['params'] });
  };
  return client;
}
