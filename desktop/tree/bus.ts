// Calls on the accessibility bus. It admits only the apps' user, so this runs in the keeper.
import { createClient, type Message, type MessageBus, toPlain } from 'dbus-native';
import { isQt } from '../quirks/toolkits.ts';
import { processStat } from '../system/proc.ts';

/** An object of an app's: the app's name on the bus, and a path. */
export type Address = [app: string, path: string];

export const nullPath = '/org/a11y/atspi/null';
const rootPath = '/org/a11y/atspi/accessible/root';
const callLimitMs = 5000;
/** GTK takes seconds to list thousands of cells, and answers nothing else meanwhile. */
const extraMsPerChild = 5;
/** An app that takes longer than this to say its toolkit's name is not responding. */
const probeLimitMs = 500;
const maxCallsInFlight = 256;
const fewCallsInFlight = 8;
const keptAnnouncements = 40;

export class NotAnswering extends Error {}

type Call = { message: Message; resolve(reply: unknown): void; reject(error: NotAnswering): void };

function connect(busAddress: string, onEnd: () => void, direct = false): MessageBus {
  const bus = createClient({ busAddress, direct });
  bus.connection.on('error', onEnd).on('end', onEnd);
  return bus;
}

function pidOf(bus: MessageBus, name: string): Promise<number> {
  const ask = { member: 'GetConnectionUnixProcessID', signature: 's', body: [name] };
  return bus.invokeDbus<number>(ask, { timeout: callLimitMs }).catch(() => 0);
}

export class App {
  readonly name: string;
  readonly root: Address;
  pid = 0;
  toolkit = '';
  /** The registry has named it. Other connections may be no apps at all. */
  isListed = false;
  /** The objects that it has lately announced as shown. Qt lists a context menu nowhere else. */
  readonly announced = new Set<string>();
  #bus: MessageBus;
  #peer: MessageBus | undefined;
  #inFlight = 0;
  #extraMs = 0;
  readonly #line: Call[] = [];
  #probe: Promise<unknown> | undefined;

  constructor(bus: MessageBus, name: string) {
    this.#bus = bus;
    this.name = name;
    this.root = [name, rootPath];
  }

  /** Nothing, if the object is gone or lacks the method. */
  call<Reply>(path: string, method: string, signature?: string, ...body: unknown[]): Promise<Reply | undefined> {
    const dot = method.lastIndexOf('.');
    const face = method.startsWith('org.') ? method.slice(0, dot) : `org.a11y.atspi.${method.slice(0, dot)}`;
    const message = { destination: this.name, path, interface: face, member: method.slice(dot + 1), signature, body };
    return new Promise((resolve, reject) => {
      this.#line.push({ message, resolve: (reply) => resolve(reply as Reply | undefined), reject });
      if (this.#line.length === 1) process.nextTick(() => this.#sendLine());
    });
  }

  /** A write to the socket costs more than all else in a call, so calls gather while the app has others to answer. */
  #sendLine(): void {
    if (this.#inFlight > fewCallsInFlight) return;
    for (const call of this.#line.splice(0, maxCallsInFlight)) {
      this.#inFlight++;
      // For a promise, the library would also capture a stack trace.
      (this.#peer ?? this.#bus).invoke(call.message, { timeout: callLimitMs + this.#extraMs }, (error, ...values) => {
        this.#inFlight--;
        if (error instanceof Error && 'timeout' in error) {
          // Calls that wait their turn would each time out too.
          for (const each of [call, ...this.#line.splice(0)]) each.reject(new NotAnswering());
        } else call.resolve(error ? undefined : toPlain(values.length > 1 ? values : values[0]));
        if (this.#line.length > 0 && this.#inFlight <= fewCallsInFlight) process.nextTick(() => this.#sendLine());
      });
    }
  }

  async children(path: string, count: number): Promise<Address[]> {
    this.#extraMs += count * extraMsPerChild;
    try {
      return (await this.call<Address[]>(path, 'Accessible.GetChildren')) ?? [];
    } finally {
      this.#extraMs -= count * extraMsPerChild;
    }
  }

  get<Value>(path: string, property: string): Promise<Value | undefined> {
    const [face, name] = property.split('.');
    return this.call(path, 'org.freedesktop.DBus.Properties.Get', 'ss', `org.a11y.atspi.${face}`, name);
  }

  /** An app that has left a probe unanswered is not waited for again until it answers. */
  async responds(): Promise<boolean> {
    const waitMs = this.#probe ? 20 : probeLimitMs;
    this.#probe ??= this.#introduce().finally(() => {
      this.#probe = undefined;
    });
    const late = new Promise<false>((resolve) => setTimeout(resolve, waitMs, false).unref());
    return Promise.race([
      this.#probe.then(
        () => true,
        () => false,
      ),
      late,
    ]);
  }

  close(): void {
    this.#peer?.connection.end();
  }

  async #introduce(): Promise<void> {
    const toolkit = await this.get<string>(rootPath, 'Application.ToolkitName');
    if (this.toolkit || !toolkit) return;
    const version = await this.get<string>(rootPath, 'Application.Version');
    // A socket straight to the app halves the cost of each call. GTK 4 and Qt offer none.
    const address = await this.call<string>(rootPath, 'Application.GetApplicationBusAddress');
    // Chromium fills in a page's tree only once somebody asks for attributes.
    await this.call(rootPath, 'Accessible.GetAttributes');
    this.toolkit = `${toolkit} ${version}`.toLowerCase();
    if (!address?.startsWith('unix:')) return;
    const forget = (): void => {
      this.#peer = undefined;
    };
    this.#peer = connect(address, forget, true);
  }
}

export class AccessibilityBus {
  readonly #sessionAddress: string;
  readonly #apps = new Map<string, App>();
  #bus: Promise<MessageBus> | undefined;
  #heard: MessageBus | undefined;

  constructor(sessionAddress: string) {
    this.#sessionAddress = sessionAddress;
  }

  /** The apps on the bus, and when its process started. A bus that gives no answer has yet to start. */
  async roll(): Promise<{ apps: App[]; startedAt: number }> {
    this.#bus ??= this.#open();
    const bus = await this.#bus.catch(() => this.close());
    if (!bus) return { apps: [], startedAt: Infinity };
    const registry = new App(bus, 'org.a11y.atspi.Registry');
    // A registry that has been started again knows nothing of the apps that joined before.
    const [listed, connected, pid] = await Promise.all([
      registry.call<Address[]>(rootPath, 'Accessible.GetChildren').catch(() => undefined),
      bus.invokeDbus<string[]>({ member: 'ListNames' }, { timeout: callLimitMs }).catch((): string[] => []),
      pidOf(bus, 'org.freedesktop.DBus'),
    ]);
    if (!listed) return { apps: [], startedAt: Infinity };
    const names = connected.filter((name) => name.startsWith(':'));
    for (const [name, app] of this.#apps) {
      if (names.includes(name)) continue;
      app.close();
      this.#apps.delete(name);
    }
    const apps = await Promise.all(names.map((name) => this.#app(bus, name)));
    for (const app of apps) app.isListed ||= listed.some(([name]) => name === app.name);
    return { apps, startedAt: processStat(pid)?.startedAt ?? Infinity };
  }

  /** Whether a launcher has announced the bus. Asking for the address would start a second one. */
  async isOffered(): Promise<boolean> {
    const ended = Promise.withResolvers<boolean>();
    const session = connect(this.#sessionAddress, () => ended.resolve(false));
    const ask = { member: 'NameHasOwner', signature: 's', body: ['org.a11y.Bus'] };
    const answer = session.invokeDbus<boolean>(ask, { timeout: callLimitMs }).catch(() => false);
    return Promise.race([answer, ended.promise]).finally(() => session.connection.end());
  }

  known(name: string): App | undefined {
    return this.#apps.get(name);
  }

  close(): void {
    for (const app of this.#apps.values()) app.close();
    this.#apps.clear();
    this.#bus?.then((bus) => bus.connection.end()).catch(() => undefined);
    this.#bus = undefined;
  }

  async #app(bus: MessageBus, name: string): Promise<App> {
    const app = this.#apps.get(name) ?? new App(bus, name);
    this.#apps.set(name, app);
    app.pid ||= await pidOf(bus, name);
    return app;
  }

  /** Apps send events only once somebody has registered for them. That slows them all, so it waits for one that needs it. */
  async listen(): Promise<void> {
    const bus = await this.#bus?.catch(() => undefined);
    if (!bus || this.#heard === bus) return;
    this.#heard = bus;
    bus.connection.on('message', ({ member, sender = '', path = '', body = [] }: Message) => {
      const app = this.#apps.get(sender);
      if (member !== 'StateChanged' || !app || !isQt(app.toolkit)) return;
      app.announced.delete(path);
      if (body[1] === 1) app.announced.add(path);
      if (app.announced.size > keptAnnouncements) app.announced.delete(app.announced.values().next().value ?? '');
    });
    const rule = "type='signal',interface='org.a11y.atspi.Event.Object',member='StateChanged',arg0='showing'";
    const registry = new App(bus, 'org.a11y.atspi.Registry');
    await Promise.allSettled([
      bus.invokeDbus({ member: 'AddMatch', signature: 's', body: [rule] }, { timeout: callLimitMs }),
      registry.call(
        '/org/a11y/atspi/registry',
        'Registry.RegisterEvent',
        'sass',
        'object:state-changed:showing',
        [],
        '',
      ),
    ]);
  }

  async #open(): Promise<MessageBus> {
    const session = connect(this.#sessionAddress, () => undefined);
    try {
      const ask = {
        destination: 'org.a11y.Bus',
        path: '/org/a11y/bus',
        interface: 'org.a11y.Bus',
        member: 'GetAddress',
      };
      const address = await session.invoke<string>(ask, { timeout: callLimitMs });
      const opening = this.#bus;
      return connect(address, () => this.#bus === opening && this.close());
    } finally {
      session.connection.end();
    }
  }
}
