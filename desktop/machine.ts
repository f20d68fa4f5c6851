// Wires the controller's eyes and hands to a running session.
import { DeskhandError } from '../base/errors.ts';
import { poll } from '../base/poll.ts';
import { BrowserHost } from './browser/host.ts';
import { BarePasswords } from './find/bare-passwords.ts';
import type { Sight } from './find/sight.ts';
import { Secrets } from './guard/secrets.ts';
import { Keyboard } from './input/keyboard.ts';
import { Mouse } from './input/mouse.ts';
import { Person } from './input/person.ts';
import { Xdotool } from './input/xdotool.ts';
import { Camera } from './screen/camera.ts';
import { Echoes } from './screen/echo.ts';
import { Mirror } from './screen/mirror.ts';
import { Settler } from './screen/settler.ts';
import { Workload } from './screen/workload.ts';
import type { Session } from './session.ts';
import { commandLineOf } from './system/proc.ts';
import { languageTag } from './system/region.ts';
import { startLimitMs } from './system/restarter.ts';
import type { TreeReader } from './tree/snapshot.ts';
import { XConnection } from './x/connection.ts';
import { Manager } from './x/manager.ts';
import { Pinger } from './x/ping.ts';
import { Windows } from './x/windows.ts';

export type Machine = {
  session: Session;
  x: XConnection;
  windows: Windows;
  manager: Manager;
  keyboard: Keyboard;
  mouse: Mouse;
  person: Person;
  mirror: Mirror;
  camera: Camera;
  settler: Settler;
  secrets: Secrets;
  echoes: Echoes;
  barePasswords: BarePasswords;
  browser: BrowserHost;
  /** These two are loaded when they are first needed. */
  tree(): Promise<TreeReader>;
  sight(): Promise<Sight>;
  disconnect(): void;
};

const backgroundPixel = 0x2b3a4a;

/** Showing the screen is no sign that an app is busy. These are known by name, as a restart changes the id. */
class AppsWorkload extends Workload {
  override include(pids: number[]): void {
    super.include(pids.filter((pid) => !['Xvfb', 'x11vnc'].includes(commandLineOf(pid)[0] ?? '')));
  }
}

export async function connectMachine(session: Session): Promise<Machine> {
  const { display, cookie, xauthority } = session.info;
  const x = await XConnection.open(display, cookie);
  const xdotool = new Xdotool(display, xauthority);
  try {
    const windows = new Windows(x);
    const pinger = new Pinger(x, windows);
    await x.request('ChangeWindowAttributes', x.root, { backgroundPixel });
    await x.request('ClearArea', x.root, 0, 0, 0, 0, 0);
    const [mirror, manager] = await Promise.all([
      Mirror.open(x),
      Manager.watch(x, session),
      waitForSession(session, x, windows),
    ]);
    const workload = new AppsWorkload([process.pid]);
    const secrets = new Secrets();
    const keyboard = new Keyboard({ x, xdotool, windows, pinger });
    const browser = new BrowserHost({ session, x, windows, secrets });
    let tree: Promise<TreeReader> | undefined;
    let sight: Promise<Sight> | undefined;
    return {
      session,
      x,
      windows,
      manager,
      keyboard,
      mouse: new Mouse(x, xdotool),
      person: new Person({ x, xdotool, keyboard }),
      mirror,
      camera: new Camera(mirror),
      settler: new Settler({ x, mirror, windows, pinger, workload }),
      secrets,
      echoes: new Echoes(),
      barePasswords: new BarePasswords(),
      browser,
      tree() {
        tree ??= import('./tree/snapshot.ts').then(
          ({ TreeReader }) => new TreeReader({ x, windows, session, secrets }),
        );
        return tree;
      },
      sight() {
        sight ??= import('./find/sight.ts').then(({ Sight }) =>
          Sight.open(languageTag(session.options), x.dpi, secrets),
        );
        return sight;
      },
      disconnect() {
        xdotool.close();
        mirror.close();
        x.close();
      },
    };
  } catch (error) {
    xdotool.close();
    x.close();
    throw error;
  }
}

/** The panel and the accessibility bus signal readiness on the display. Qt apps started before the bus have no tree. */
export async function waitForSession(session: Session, x: XConnection, windows: Windows): Promise<void> {
  const lost = new AbortController();
  void session.lost.then((reason) => lost.abort(new DeskhandError('desktop_lost', reason)));
  const ready = async (): Promise<boolean> =>
    (await x.property(x.root, 'AT_SPI_BUS')).length > 0 && (await windows.docks()).length > 0;
  if (await poll(ready, { timeoutMs: startLimitMs, signal: lost.signal, maxIntervalMs: 5 })) return;
  throw new DeskhandError('desktop_lost', 'The panel or the accessibility bus did not start. Run "deskhand doctor".');
}
