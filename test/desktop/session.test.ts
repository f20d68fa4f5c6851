import { existsSync, readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { LocalComputer } from '../../desktop/local.ts';
import { launch } from '../../index.ts';
import { processesOf } from '../faults/processes.ts';
import { startServe } from '../support/cli.ts';
import { readIfThere, tempFolder } from '../support/files.ts';
import { act, isRunning, Probe } from '../support/probe.ts';
import { environmentOf, variableOf } from '../support/proc.ts';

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

test("Java keeps its settings in the desktop's home, whatever that is called", async () => {
  const home = join(tempFolder(), `Zoë's "desk"`);
  await using desktop = await launch({ home });
  expect(
    (await desktop.exec(['java', '-XshowSettings:properties', '-version'], { env: { LC_ALL: 'C.UTF-8' } })).output,
  ).toContain(`user.home = ${home}\n`);
});

test('a closed desktop holds no file descriptor of the controller', async () => {
  const useOne = async () => {
    const computer = await LocalComputer.launch();
    await act(computer, { type: 'move', x: 9, y: 9 }).finally(() => computer.close());
  };
  const descriptors = () => readdirSync('/proc/self/fd').length;
  await useOne(); // The keeper, which stays, starts with the first.
  const before = descriptors();
  for (let round = 0; round < 4; round++) await useOne();
  await expect.poll(descriptors).toBeLessThanOrEqual(before);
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
