import { existsSync, readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { LocalComputer } from '../../desktop/local.ts';
import { allPids, processStat } from '../../desktop/system/proc.ts';
import { startServe } from '../support/cli.ts';
import { readIfThere } from '../support/files.ts';
import { act, isRunning, Probe } from '../support/probe.ts';

const environmentOf = (pid: number) => (readIfThere(`/proc/${pid}/environ`) ?? '').split('\0');
const variableOf = (pid: number, name: string) =>
  environmentOf(pid)
    .find((entry) => entry.startsWith(`${name}=`))
    ?.slice(name.length + 1);

function descendants(pid: number): number[] {
  return allPids()
    .filter((other) => processStat(other)?.parent === pid)
    .flatMap((child) => [child, ...descendants(child)]);
}

/** Every process of a served desktop, with the daemons that have left the tree. */
function processesOf(controller: number) {
  const tree = descendants(controller);
  const home = tree.map((pid) => variableOf(pid, 'HOME')).find(Boolean) ?? 'none';
  return {
    home,
    pids: [...new Set([controller, ...tree, ...allPids().filter((pid) => variableOf(pid, 'HOME') === home)])],
  };
}

test('desktops run side by side, each with its own input, size and home', async () => {
  const computers = await Promise.all([LocalComputer.launch(), LocalComputer.launch({ size: '800x600' })]);
  try {
    const probes = await Promise.all(computers.map((computer) => Probe.open(computer)));
    await Promise.all(computers.map((computer, index) => act(computer, { type: 'type', text: `désktop ${index}` })));
    await expect.poll(() => probes.map((probe) => probe.text())).toEqual(['désktop 0', 'désktop 1']);
    expect(computers.map(({ size }) => size.width)).toEqual([1280, 800]);
    expect(new Set(probes.map(({ pid }) => variableOf(pid, 'HOME'))).size).toBe(2);
  } finally {
    await Promise.all(computers.map((computer) => computer.close()));
  }
});

test('X refuses a client without the cookie', async () => {
  const computer = await LocalComputer.launch();
  try {
    const { display, xauthority } = computer.machine.session.info;
    const ask = (XAUTHORITY: string) => execa('xdpyinfo', { env: { DISPLAY: display, XAUTHORITY }, reject: false });
    expect((await ask(xauthority)).stdout).toContain('1280x800');
    expect((await ask('/dev/null')).stderr).toContain('Authorization required');
  } finally {
    await computer.close();
  }
});

test('ours is the only TCP listener, and no key or token reaches another process', async () => {
  await using served = await startServe([], { env: { ANTHROPIC_API_KEY: 'key-of-the-controller' } });
  await served.driver.json('POST', '/v1/actions', { actions: [{ type: 'open', command: ['xterm'] }] });
  const { pids } = processesOf(served.pid);
  const sockets = pids.flatMap((pid) =>
    readdirSync(`/proc/${pid}/fd`).flatMap((fd) => {
      try {
        return readlinkSync(`/proc/${pid}/fd/${fd}`);
      } catch {
        return [];
      }
    }),
  );
  const listeners = ['tcp', 'tcp6']
    .flatMap((table) => (readIfThere(`/proc/net/${table}`) ?? '').split('\n'))
    .map((line) => line.trim().split(/\s+/))
    .filter((fields) => fields[3] === '0A' && sockets.includes(`socket:[${fields[9]}]`))
    .map((fields) => fields[1]);
  const port = Number(new URL(served.url).port).toString(16).toUpperCase().padStart(4, '0');
  expect(listeners).toEqual([`0100007F:${port}`]);
  expect(pids.map((pid) => readFileSync(`/proc/${pid}/comm`, 'utf8').trim())).toEqual(
    expect.arrayContaining(['Xvfb', 'x11vnc', 'openbox', 'tint2', 'dbus-daemon', 'xterm']),
  );
  expect(pids.filter((pid) => /key-of-the|token-for-tests/.test(environmentOf(pid).join()))).toEqual([served.pid]);
});

test.each(['SIGTERM', 'SIGKILL'] as const)('nothing is left after %s', async (signal) => {
  const served = await startServe();
  const command = ['xterm', '-e', 'sh', '-c', 'trap "" TERM HUP; setsid sleep 600 & read line'];
  await served.driver.json('POST', '/v1/actions', { actions: [{ type: 'open', command }] });
  const { pids, home } = processesOf(served.pid);
  expect(existsSync(home)).toBe(true);
  process.kill(served.pid, signal);
  expect(await served.ended()).toMatchObject(signal === 'SIGTERM' ? { exitCode: 143 } : { signal });
  await expect.poll(() => [...pids.filter(isRunning), existsSync(home)]).toEqual([false]);
});

test('serve exits 4 and says why when the display dies', async () => {
  const served = await startServe();
  const x = processesOf(served.pid).pids.find((pid) => readIfThere(`/proc/${pid}/comm`) === 'Xvfb\n');
  process.kill(x ?? Number.NaN, 'SIGTERM');
  expect(await served.ended()).toMatchObject({ exitCode: 4, stderr: expect.stringMatching(/The desktop's \S+ /) });
});
