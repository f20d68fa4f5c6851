// The programs that make up a desktop: how each one starts, and how it shows that it is ready.
import { chmodSync, existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Size } from '../../base/geometry.ts';
import { poll } from '../../base/poll.ts';
import type { AccessibilityBus } from '../tree/bus.ts';
import type { SessionFolder } from './folder.ts';
import { removeSharedMemory } from './leftovers.ts';
import { commandLineOf } from './proc.ts';
import type { Child, ProcessSet } from './processes.ts';
import { accessibilityLauncher } from './programs.ts';
import type { DesktopPart } from './restarter.ts';

type PartName = 'x' | 'vnc' | 'sessionBus' | 'accessibilityBus' | 'windowManager' | 'panel';
export type SessionParts = Record<PartName, DesktopPart>;

type Setting = {
  folder: SessionFolder;
  size: Size;
  display: ProcessSet;
  session: ProcessSet;
  environment(): Record<string, string>;
  accessibility(): Promise<AccessibilityBus>;
};

const vncCommand = [
  // x11vnc walks every possible descriptor, which takes minutes under the limit that some engines set.
  'prlimit --nofile=1024',
  'x11vnc -norc -quiet -forever -shared -nopw -nosel -nobell -noscr -nowf -nolookup -nodpms -wait 30',
  // Without these it also listens on TCP, and any X client can reconfigure it.
  '-rfbport 0 -rfbportv6 0 -safer -nocmds',
  // A person's input goes through xdotool. x11vnc never sees it, so it must not doze until some comes.
  '-viewonly -nonap',
  // Without this a viewer turns key repeat off, so watching would change the result.
  '-repeat',
].flatMap((words) => words.split(' '));

/** The launcher, its bus and its registry. The session bus starts a launcher of its own if an app asks in a gap. */
function servesAccessibility(pid: number): boolean {
  const [program = '', option = ''] = commandLineOf(pid);
  return (
    /\/at-spi(-bus-launcher|2-registryd)$/.test(program) ||
    (program.endsWith('dbus-daemon') && option.endsWith('/accessibility.conf'))
  );
}

const firstLine = (child: Child): Promise<string> => child.firstLine;

export function partsOf(setting: Setting): SessionParts {
  const { folder, size, display, session } = setting;
  const onDisplay = (...argv: string[]): Promise<Child> =>
    display.start({ argv, env: setting.environment(), cwd: folder.path });
  const inSession = (...argv: string[]): Promise<Child> =>
    session.start({ argv, env: setting.environment(), cwd: folder.home });
  /** The apps that these start open Save As where they were started. */
  const launcher = (...argv: string[]): Promise<Child> => {
    const files = join(folder.home, 'files');
    const cwd = existsSync(files) ? files : folder.home;
    return session.start({ argv, env: { ...setting.environment(), PWD: cwd, DESKHAND_FROM_PANEL: '1' }, cwd });
  };
  const endAccessibility = async (): Promise<void> => {
    await session.end(servesAccessibility);
    (await setting.accessibility()).close();
  };
  // -displayfd takes any free display, so stale locks do no harm. -noreset survives the last client leaving.
  const xCommand = `Xvfb -displayfd 1 -noreset -nolisten tcp -s 0 -dpi 96 -screen 0 ${size.width}x${size.height}x24`;
  return {
    x: {
      name: 'Xvfb',
      vital: true,
      spawn: () => onDisplay(...xCommand.split(' '), '-auth', folder.xauthority),
      ready: firstLine,
    },
    vnc: {
      name: 'x11vnc',
      spawn: () => onDisplay(...vncCommand, '-unixsock', folder.vncSocket),
      async ready(_child, signal) {
        await poll(() => existsSync(folder.vncSocket), { timeoutMs: Infinity, signal, maxIntervalMs: 5 });
        chmodSync(folder.vncSocket, 0o666); // The folder decides who gets this far.
      },
      async beforeRestart({ pid }) {
        removeSharedMemory(pid);
        rmSync(folder.vncSocket, { force: true });
      },
    },
    sessionBus: {
      name: 'dbus-daemon',
      spawn() {
        const address = `--address=${setting.environment().DBUS_SESSION_BUS_ADDRESS}`;
        return inSession('dbus-daemon', '--session', '--nofork', '--print-address', address);
      },
      ready: firstLine,
      beforeRestart: endAccessibility,
    },
    accessibilityBus: {
      name: 'at-spi-bus-launcher',
      spawn: () => inSession(accessibilityLauncher, '--launch-immediately', '--a11y=1'),
      beforeRestart: endAccessibility,
      async readyAgain(signal) {
        const bus = await setting.accessibility();
        await poll(() => bus.isOffered(), { timeoutMs: Infinity, signal });
      },
    },
    windowManager: {
      name: 'openbox',
      // Openbox announces itself on the root window before it manages windows. It runs --startup only after.
      // X may not have noticed yet that the last one has ended, and without --replace this one would give up.
      spawn: () => launcher('openbox', '--replace', '--sm-disable', '--startup', 'echo ready'),
      ready: firstLine,
    },
    panel: { name: 'tint2', spawn: () => launcher('tint2') },
  };
}
