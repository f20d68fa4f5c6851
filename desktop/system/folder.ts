// A desktop's private folder under /tmp: its home, its sockets and its X cookie, and the apps' environment.
import * as fs from 'node:fs';
import { userInfo } from 'node:os';
import { join } from 'node:path';
import type { Size } from '../../base/geometry.ts';
import { packagePath } from '../../base/package.ts';
import { sandboxEnvironment } from '../quirks/browser-sandbox.ts';
import { claimHome, removeStaleLocks } from './lasting-home.ts';
import { removeFolder } from './leftovers.ts';
import { pointFirefoxAt, proxyEnvironment, type ProxySettings } from './proxy-settings.ts';
import { type Region, regionEnvironment } from './region.ts';
import { appsId } from './users.ts';

const javaBridge = '/usr/share/java/java-atk-wrapper.jar';

export type SessionOptions = Region & {
  size: Size;
  /** A folder that appears as ~/files. Without it, ~/files is an ordinary folder in the home. */
  files?: string;
  /** A home that is kept. Without it, the desktop gets a fresh one that ends with it. */
  home?: string;
  network?: ProxySettings;
  /** The keeper inherits no variable that would tell it. */
  inImage?: boolean;
};

/** X makes this folder itself only when it is root. */
export function makeSocketFolder(): void {
  if (fs.mkdirSync('/tmp/.X11-unix', { recursive: true })) fs.chmodSync('/tmp/.X11-unix', 0o1777);
}

export class SessionFolder {
  readonly path: string;
  readonly home: string;
  readonly runtime: string;
  readonly xauthority: string;
  readonly vncSocket: string;
  readonly cookie = newCookie();
  readonly #options: SessionOptions;
  readonly #releaseHome: (() => void) | undefined;

  /** `shared` opens the folder to the controller. In the image, every other unprivileged user has the apps' group. */
  constructor(options: SessionOptions, shared: boolean) {
    this.#options = options;
    this.#releaseHome = options.home ? claimHome(options.home) : undefined;
    // Always /tmp, whatever TMPDIR says: a socket's path may be no longer than 107 bytes.
    this.path = fs.mkdtempSync(`/tmp/deskhand-${process.pid}-`);
    this.home = options.home ?? join(this.path, 'home');
    this.runtime = join(this.path, 'run');
    this.xauthority = join(this.path, 'Xauthority');
    this.vncSocket = join(this.path, 'vnc');
    if (shared) {
      fs.chownSync(this.path, -1, appsId);
      fs.chmodSync(this.path, 0o701);
    }
    fs.mkdirSync(this.runtime, { mode: 0o700 });
    fs.mkdirSync(join(this.path, 'tmp'), { mode: 0o700 });
    fs.writeFileSync(this.xauthority, authorityEntry(this.cookie), { mode: shared ? 0o644 : 0o600 });
  }

  furnishHome(): void {
    fs.mkdirSync(this.home, { recursive: true, mode: 0o700 });
    fs.cpSync(packagePath('image/home'), this.home, { recursive: true, force: false });
    pointFirefoxAt(this.#options.network, this.home);
    const files = join(this.home, 'files');
    // A kept home may have been used with another folder.
    if (fs.lstatSync(files, { throwIfNoEntry: false })?.isSymbolicLink()) fs.unlinkSync(files);
    if (fs.existsSync(files)) return;
    fs.mkdirSync(this.#options.files ?? files, { recursive: true });
    if (this.#options.files) fs.symlinkSync(this.#options.files, files);
  }

  /** A home that is kept stays, less the locks of the apps that have ended. */
  wipe(keepsHome: boolean): void {
    const isKept = keepsHome || this.#options.home !== undefined;
    if (isKept) removeStaleLocks(this.home);
    for (const folder of [...(isKept ? [] : [this.home]), this.runtime, join(this.path, 'tmp')]) {
      removeFolder(folder);
      fs.mkdirSync(folder, { mode: 0o700 });
    }
  }

  /** Built from nothing, so that no key or token of the controller's can reach an app. */
  environment(): Record<string, string> {
    const settings: Record<string, string> = JSON.parse(fs.readFileSync(packagePath('image/environment.json'), 'utf8'));
    return {
      PATH: process.env.PATH ?? '/usr/local/bin:/usr/bin:/bin',
      HOME: this.home,
      SHELL: '/bin/bash',
      LANG: 'C.UTF-8',
      TMPDIR: join(this.path, 'tmp'),
      XAUTHORITY: this.xauthority,
      XDG_RUNTIME_DIR: this.runtime,
      DBUS_SESSION_BUS_ADDRESS: `unix:path=${this.runtime}/bus`,
      // Compose tables rewrite some typed characters, and are parsed again at each change of the keymap.
      XCOMPOSEFILE: '/dev/null',
      // Firefox's tabs crash where it can make a user namespace but not chroot in it. Its seccomp sandbox stays on.
      ...(!mayEverChroot() && { MOZ_ASSUME_USER_NS: '0' }),
      ...(this.#options.inImage && sandboxEnvironment()),
      JAVA_TOOL_OPTIONS: this.#javaOptions(),
      ...regionEnvironment(this.#options, this.path),
      ...proxyEnvironment(this.#options.network, this.path),
      ...this.#identity(),
      ...Object.fromEntries(
        Object.entries(settings).map(([name, value]) => [name, value.replace(/^~(?=\/)/, () => this.home)]),
      ),
    };
  }

  remove(): void {
    removeFolder(this.path);
    this.#releaseHome?.();
  }

  #javaOptions(): string {
    // Java takes the home from the passwd entry, and not from HOME.
    const home = `-Duser.home="${this.home.replaceAll('"', `"'"'"`)}"`;
    // Swing has a tree only through this bridge, and refuses to start if it is asked for and missing.
    const bridge = `-Xbootclasspath/a:${javaBridge} -Djavax.accessibility.assistive_technologies=org.GNOME.Accessibility.AtkWrapper`;
    return fs.existsSync(javaBridge) ? `${home} ${bridge}` : home;
  }

  /** D-Bus and most toolkits refuse a user with no passwd entry, so nss_wrapper supplies one where it is missing. */
  #identity(): Record<string, string> {
    try {
      return { USER: userInfo().username };
    } catch {
      const passwd = join(this.path, 'passwd');
      const group = join(this.path, 'group');
      const gid = process.getgid?.();
      fs.writeFileSync(
        passwd,
        `root:x:0:0::/root:/bin/bash\ndesk:x:${process.getuid?.()}:${gid}::${this.home}:/bin/bash\n`,
      );
      fs.writeFileSync(group, `root:x:0:\nowner:x:${gid}:\ndesk:x:1500:\n`);
      return { USER: 'desk', LD_PRELOAD: 'libnss_wrapper.so', NSS_WRAPPER_PASSWD: passwd, NSS_WRAPPER_GROUP: group };
    }
  }
}

/** Engines forbid the call itself, in every namespace, to a container that lacks CAP_SYS_CHROOT. */
function mayEverChroot(): boolean {
  const bounds = /^CapBnd:\s*(\w+)$/m.exec(fs.readFileSync('/proc/self/status', 'utf8'))?.[1];
  const sysChroot = 1n << 18n;
  return bounds === undefined || (BigInt(`0x${bounds}`) & sysChroot) !== 0n;
}

/** Xvfb waits for this, and `node:crypto` can take 15 ms to load. */
function newCookie(): Buffer {
  const cookie = Buffer.alloc(16);
  const source = fs.openSync('/dev/urandom', 'r');
  fs.readSync(source, cookie);
  fs.closeSync(source);
  return cookie;
}

/** An Xauthority record for any address and any display number: the number is not known until X has started. */
function authorityEntry(cookie: Buffer): Buffer {
  const field = (bytes: Buffer): Buffer[] => [Buffer.from([0, bytes.length]), bytes];
  const fields = [Buffer.alloc(0), Buffer.alloc(0), Buffer.from('MIT-MAGIC-COOKIE-1'), cookie];
  return Buffer.concat([Buffer.from([0xff, 0xff]), ...fields.flatMap(field)]);
}
