// Who the model's programs are in the image, and what they can reach. The container is the test's own.
import { chmodSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test, vi } from 'vitest';
import { assertMayRunPrograms } from '../../agent/tools/programs.ts';
import { RemoteComputer } from '../../protocol/remote.ts';
import { answers, bash, editing, python } from '../agent/programs.ts';
import { done, type Move, runScript } from '../agent/scripted.ts';
import { tokens } from '../support/cli.ts';
import { tempFolder } from '../support/files.ts';
import { buildImage, buildTimeoutMs, engine, startContainer } from './engine.ts';

describe.skipIf(!engine)('programs in the image', () => {
  beforeAll(() => buildImage('slim'), buildTimeoutMs);

  test("Python is a third user with only the gate, and the shell is the apps' user", async () => {
    const project = tempFolder();
    chmodSync(project, 0o755);
    writeFileSync(join(project, 'flow.yaml'), 'private', { mode: 0o644 });
    await using container = await startContainer({ project, args: ['--offline'], flags: ['--cap-add=NET_ADMIN'] });
    const computer = await RemoteComputer.connect(container.url, tokens.driver);
    const options = { route: 'code', shell: true } as const;
    await assertMayRunPrograms(options, computer);
    const folder = (
      await computer.query('exec', { argv: ['sh', '-c', 'dirname "$HOME"'], timeoutMs: 30_000 })
    ).stdout.trim();
    const states = async () =>
      (await container.exec('sh', '-c', 'grep -sh -B7 "^Uid:.1503" /proc/[0-9]*/status || true')).match(
        /(?<=State:\s)[^Z]/g,
      );

    const moves: Move[] = [
      python(
        'import glob, os, socket, subprocess',
        'def attempt(work, *args):',
        '  try: work(*args); return "allowed"',
        '  except OSError as error: return type(error).__name__',
        'dial = lambda path: socket.socket(socket.AF_UNIX).connect(path)',
        `print(os.getuid(), attempt(open, "${folder}/Xauthority"), attempt(open, "/host/project/flow.yaml"))`,
        `print(attempt(dial, "${folder}/vnc"), attempt(dial, "${folder}/run/bus"))`,
        'print([path for path in glob.glob("/proc/[0-9]*/environ") if attempt(open, path) == "allowed"] == [f"/proc/{os.getpid()}/environ"])',
        'print(attempt(socket.create_connection, ("127.0.0.1", 8080)))',
        'print(subprocess.run(["xdotool", "getmouselocation"], env={"DISPLAY": ":0", "PATH": "/usr/bin"}, capture_output=True).returncode)',
        'pyautogui.moveTo(12, 34)',
        'subprocess.run("env -i setsid sleep 600 &", shell=True); pass',
      ),
      bash('touch /tmp/waiting; until [ -e /tmp/go ]; do sleep 0.05; done'),
      bash('id -u; echo $DISPLAY; xdotool getmouselocation | cut -d" " -f1,2'),
      editing({ command: 'view', path: '/host/project/flow.yaml' }),
      done,
    ];
    const running = runScript(computer, 'openai', moves, options);
    await vi.waitFor(() => container.exec('ls', '/tmp/waiting'), { timeout: 60_000, interval: 250 });
    await container.console.json('PUT', '/v1/control', { holder: 'human' });
    expect(await states()).toEqual(['T', 'T']);
    await container.exec('touch', '/tmp/go');
    await container.console.json('PUT', '/v1/control', { holder: 'agent' });
    const { result, seen } = await running;
    expect(result.status).toBe('done');
    const [apart, , shell, editor] = answers(seen);
    expect(apart).toMatch(
      /^1503 PermissionError PermissionError\nPermissionError PermissionError\nTrue\nConnectionRefusedError\n1$/,
    );
    expect(shell).toBe('1500\n:0\nx:12 y:34');
    expect(editor).toContain('closed to the apps');
    expect(await states()).toBeNull();
    expect(await container.exec('ls', '/tmp')).not.toContain('-program-');
  });
});
