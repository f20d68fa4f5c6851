// The desktop's one port: the API, MCP, the console's files and the WebSockets.
import type { LocalComputer } from '../desktop/local.ts';
import type { CallService } from '../flow/service/service.ts';
import { Runs } from '../runs/runs.ts';
import { Access } from './access.ts';
import { Activity } from './activity.ts';
import { Flows } from './flows.ts';
import type { Handler } from './handler.ts';
import { Lessons } from './lessons.ts';
import type { Listener } from './listen.ts';
import { replayHosts } from './replay-hosts.ts';
import { Replays } from './replays.ts';
import type { Sockets } from './sockets.ts';
import type { Tokens } from './tokens.ts';

export type Service = {
  runs: Runs;
  replays: Replays;
  /** How long there has been no client, viewer or run. Health checks do not count. */
  idleMs(): number;
  /** Loads the routes now, so that the first request does not wait for them. */
  warmUp(): Promise<unknown>;
  close(): Promise<void>;
};

export type Offers = { offersCdp?: boolean; calls?: CallService };

export function serve(listener: Listener, computer: LocalComputer, tokens: Tokens, offers: Offers = {}): Service {
  const { offersCdp = false, calls } = offers;
  const access = new Access(tokens, process.env.DESKHAND_HOSTS);
  const runs = new Runs(computer);
  const [lessons, replays] = [new Lessons(computer), new Replays(computer)];
  replayHosts.set(computer, replays);
  const flows = new Flows(computer, lessons, replays);
  const activity = new Activity(computer, runs);
  const services = { computer, runs, flows, lessons, replays, access, activity, offersCdp, calls };
  let clients = 0;
  let lastLeftAt = performance.now();
  const noteUse = (): void => void (lastLeftAt = performance.now());
  runs.on('changed', noteUse);
  calls?.on('ended', noteUse);
  const countUntilClosed = (client: NodeJS.EventEmitter): void => {
    clients++;
    client.once('close', () => {
      clients--;
      lastLeftAt = performance.now();
    });
  };

  // Loaded with the first request: the console of a test or a run often has none.
  let handler: Promise<Handler> | undefined;
  const loadHandler = (): Promise<Handler> =>
    (handler ??= import('./handler.ts').then(({ handlerFor }) => handlerFor(services, countUntilClosed)));
  listener.handleWith((request, response) => void loadHandler().then(({ app }) => app(request, response)));

  // Loaded with the first viewer: most desktops never have one.
  let sockets: Promise<Sockets> | undefined;
  listener.server.on('upgrade', (request, socket, head) => {
    socket.on('error', () => socket.destroy());
    sockets ??= import('./sockets.ts').then(({ Sockets }) => new Sockets(services));
    void sockets.then((loaded) => loaded.upgrade(request, socket, head, countUntilClosed));
  });

  return {
    runs,
    replays,
    idleMs: () => (clients > 0 || (calls ? calls.isBusy : computer.claimed) ? 0 : performance.now() - lastLeftAt),
    warmUp: loadHandler,
    async close() {
      (await sockets)?.close();
      await (await handler)?.close();
      listener.server.close();
      listener.server.closeAllConnections();
    },
  };
}
