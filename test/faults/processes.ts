// Finds the processes of one desktop, and no other's.
import { existsSync, statSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { allPids, commandLineOf, isRunning } from '../../desktop/system/proc.ts';
import { descendantsOf, variableOf } from '../support/proc.ts';

const withHome = (home: string) => allPids().filter((pid) => variableOf(pid, 'HOME') === home);

/** Every process of a controller's desktop, with the daemons that have left the tree. */
export function processesOf(controller: number) {
  const tree = descendantsOf(controller);
  const home = tree.map((pid) => variableOf(pid, 'HOME')).find((path) => path?.startsWith('/tmp/deskhand-'));
  if (!home) throw new Error(`Process ${controller} has no desktop.`);
  return { home, pids: [...new Set([controller, ...tree, ...withHome(home)])] };
}

const commands = {
  Xvfb: /^Xvfb /,
  keeper: /^node .*keeper-main/,
  'window manager': /^openbox /,
  xdotool: /^xdotool /,
  panel: /^tint2 /,
  'VNC server': /^x11vnc /,
  'session bus': /^dbus-daemon --session/,
  'accessibility launcher': /^at-spi-bus-launcher /,
  'accessibility bus': /^dbus-daemon .*accessibility\.conf/,
  'accessibility registry': /^at-spi2-registryd /,
};

export type PartName = keyof typeof commands;

export function pidOf(controller: number, part: PartName) {
  return processesOf(controller).pids.find((pid) => {
    const [program = '', ...args] = commandLineOf(pid);
    return commands[part].test([basename(program), ...args].join(' '));
  });
}

export function kill(controller: number, part: PartName, signal: NodeJS.Signals = 'SIGKILL') {
  const pid = pidOf(controller, part);
  if (!pid) throw new Error(`The ${part} is not running.`);
  process.kill(pid, signal);
  return pid;
}

/** Notes what a desktop holds now. The function that it gives lists what is still there. */
export function watchLeftovers(controller: number) {
  const { home, pids } = processesOf(controller);
  const display = withHome(home)
    .map((pid) => variableOf(pid, 'DISPLAY'))
    .find(Boolean);
  const socket = `/tmp/.X11-unix/X${display?.slice(1)}`;
  // Another desktop may take the number at once.
  const madeAt = statSync(socket).ctimeMs;
  return () => [
    ...[...pids, ...withHome(home)].filter(isRunning).map((pid) => commandLineOf(pid).join(' ')),
    ...(existsSync(dirname(home)) ? [dirname(home)] : []),
    ...(statSync(socket, { throwIfNoEntry: false })?.ctimeMs === madeAt ? [socket] : []),
  ];
}
