// The programs that a desktop cannot start without, and the Debian packages that hold them.
import { usageError } from '../../base/errors.ts';
import { isInstalled } from '../../base/installed.ts';

export const accessibilityLauncher = '/usr/libexec/at-spi-bus-launcher';

const requiredPrograms: Record<string, string> = {
  Xvfb: 'xvfb',
  openbox: 'openbox',
  tint2: 'tint2',
  x11vnc: 'x11vnc',
  xdotool: 'xdotool',
  prlimit: 'util-linux',
  'dbus-daemon': 'dbus',
  [accessibilityLauncher]: 'at-spi2-core',
};

export function assertCanRunDesktop(): void {
  if (process.platform !== 'linux') {
    throw usageError('A desktop needs Linux: run the Docker image, and point --url at it.');
  }
  const missing = Object.entries(requiredPrograms).filter(([program]) => !isInstalled(program));
  if (missing.length === 0) return;
  const names = missing.map(([program]) => program).join(', ');
  const packages = missing.map(([, name]) => name).join(' ');
  throw usageError(`The desktop needs ${names}: run scripts/setup, or "sudo apt-get install ${packages}".`);
}
