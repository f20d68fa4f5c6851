import { chmodSync, chownSync, existsSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { type ScriptedCall, startModelServer } from '../providers/index.ts';
import { tokens } from '../support/cli.ts';
import { jsonLines, readIfThere, tempFolder } from '../support/files.ts';
import {
  buildImage,
  buildTimeoutMs,
  type Container,
  engine,
  engineCommand,
  isPodman,
  runInContainer,
  startContainer,
} from './engine.ts';

const me = { uid: process.getuid?.() ?? 0, gid: process.getgid?.() ?? 0 };
type Owner = typeof me;

/** Only root can give a folder away. Anyone else tests with their own, which a rootless engine presents as root's. */
const owners: Owner[] = me.uid === 0 ? [me, { uid: 1234, gid: 2345 }] : [me];

function folderOf({ uid, gid }: Owner, mode = 0o755) {
  const folder = tempFolder();
  chownSync(folder, uid, gid);
  chmodSync(folder, mode);
  return folder;
}

/** The distinct owners of a folder and of everything in it. */
function ownersIn(folder: string) {
  const stats = ['.', ...readdirSync(folder, { recursive: true, encoding: 'utf8' })].map((name) =>
    statSync(join(folder, name)),
  );
  return [...new Map(stats.map(({ uid, gid }) => [`${uid}:${gid}`, { uid, gid }])).values()];
}

async function act(container: Container, ...actions: object[]) {
  const reply = await container.driver.json('POST', '/v1/actions', { actions });
  expect(reply.ok, JSON.stringify(reply)).toBe(true);
}

let commands = 0;

/** Types a command into a new terminal on the desktop, and gives all that it printed. */
async function inTerminal(container: Container, command: string) {
  const output = `/tmp/output-${++commands}`;
  const text = `(${command}) >${output}.part 2>&1; mv ${output}.part ${output}\n`;
  await act(container, { type: 'open', command: ['xterm'] }, { type: 'type', text });
  await expect.poll(() => container.exec('ls', output), { interval: 100 }).toBe(output);
  return container.exec('cat', output);
}

/** Runs `deskhand run` on the machine's own network, where the container can reach a model server's loopback port. */
function runTask(args: string[], options: { env: Record<string, string>; project: string; files: string }) {
  const command = ['run', ...args, '--host', '127.0.0.1', '--port', '0', '--out', 'record', '--max-turns', '30'];
  return runInContainer(command, { ...options, flags: ['--network', 'host'] });
}

describe.skipIf(!engine)('the image', () => {
  beforeAll(async () => {
    await buildImage('slim');
    await buildImage('full');
  }, buildTimeoutMs);

  describe("with a user's mounts", () => {
    const owner = owners.at(-1) ?? me;

    test('a model saves a file from the editor, and every file is the owner’s', async () => {
      const [project, files] = [folderOf(owner, 0o700), folderOf(owner, 0o700)];
      const calls: ScriptedCall[] = [
        { type: 'type', text: 'Zoë paid 42 € in 東京' },
        { type: 'key', keys: 'ctrl+s' },
        { type: 'type', text: '/files/note.txt\n' },
      ];
      await using model = await startModelServer('anthropic', [{ calls }, { text: 'The note is saved.' }]);

      const run = await runTask(['Save a note', '--open', 'mousepad'], { env: model.env, project, files });

      expect(model.violations).toEqual([]);
      expect(run.exitCode, run.stderr).toBe(0);
      expect(run.stdout).toBe('The note is saved.');
      expect(readIfThere(join(files, 'note.txt'))).toBe('Zoë paid 42 € in 東京');
      const record = join(project, 'record');
      const result = JSON.parse(readFileSync(join(record, 'result.json'), 'utf8'));
      expect(result).toMatchObject({ status: 'done', answer: 'The note is saved.', turns: model.requests.length });
      expect(jsonLines(join(record, 'trace.jsonl')).at(-1)).toMatchObject({ type: 'run.ended', result });
      expect(readdirSync(join(record, 'screens'))).toContain('0001.png');
      expect(ownersIn(project)).toEqual([owner]);
      expect(ownersIn(files)).toEqual([owner]);
      expect(statSync(files).mode & 0o777).toBe(0o700);
    });

    test('a terminal is not root, and cannot read the key, the tokens or the trace', async () => {
      const [project, files] = [folderOf(owner), folderOf(owner)];
      const look = [
        'id -u >files/uid',
        'cat /host/project/record/trace.jsonl 2>files/refusal',
        'cat /proc/*/environ /proc/*/cmdline /proc/*/cwd/record/trace.jsonl',
        'grep -rsh "" /tmp/deskhand*',
      ];
      const text = `(${look.join('; ')}) >/files/found; touch /files/finished\n`;
      await using model = await startModelServer('gemini', async ({ turn }) => {
        if (turn === 1) return { calls: [{ type: 'type', text }] };
        await expect.poll(() => existsSync(join(files, 'finished'))).toBe(true);
        return { text: 'Looked.' };
      });
      const env = { ...model.env, DESKHAND_TOKEN: tokens.driver, DESKHAND_CONSOLE_TOKEN: tokens.console };

      const run = await runTask(['Look around', '--open', 'xterm'], { env, project, files });

      expect(run.exitCode, run.stderr).toBe(0);
      expect(readIfThere(join(files, 'uid'))).toMatch(/^[1-9]\d*\n$/);
      expect(readIfThere(join(files, 'refusal'))).toContain('Permission denied');
      const found = readFileSync(join(files, 'found'), 'latin1');
      expect(found).toContain('DISPLAY=:');
      const [traceLine = ''] = readFileSync(join(project, 'record/trace.jsonl'), 'latin1').split('\n');
      const secrets = [model.apiKey, tokens.driver, tokens.console, traceLine];
      expect(secrets.filter((secret) => found.includes(secret))).toEqual([]);
    });
  });

  describe.each(owners)('with mounts owned by uid $uid', (owner) => {
    test('starts again after a kill, and stops by itself when asked', async () => {
      const files = folderOf(owner);
      const path = join(files, 'log.txt');
      writeFileSync(path, 'given\n');
      chownSync(path, owner.uid, owner.gid);
      await using container = await startContainer({ files });
      await inTerminal(container, 'echo before >>files/log.txt; mkdir files/made');

      await engineCommand('kill', container.name);
      await engineCommand('wait', container.name);
      await engineCommand('start', container.name);
      await container.untilHealthy();
      await inTerminal(container, 'echo after >>files/log.txt; touch files/made/too');
      expect(await container.exec('sh', '-c', 'ls -d /tmp/deskhand-* | wc -l')).toBe('1');

      // An engine that had to kill it would report 137.
      await engineCommand('stop', '-t', '60', container.name);
      expect(await container.inspect('{{.State.ExitCode}}')).toBe('143');
      expect(readIfThere(path)).toBe('given\nbefore\nafter\n');
      expect(ownersIn(files)).toEqual([owner]);
      expect(statSync(files).mode & 0o777).toBe(0o755);
    });
  });

  test('a folder that two containers share stays writable until both have ended', { tags: ['wide'] }, async () => {
    const files = folderOf(me);
    await using container = await startContainer({ files });
    const doctor = await runInContainer(['doctor'], { files });
    expect(doctor.exitCode, doctor.stdout).toBe(0);
    await inTerminal(container, 'echo still >files/mine.txt');
    await engineCommand('stop', container.name);
    expect(readIfThere(join(files, 'mine.txt'))).toBe('still\n');
    expect(ownersIn(files)).toEqual([me]);
  });

  describe('the default target, serving', () => {
    let container: Container;
    beforeAll(async () => {
      container = await startContainer({ target: 'full' });
    });
    afterAll(() => container?.[Symbol.asyncDispose]());

    test('has a health check, which passes only while a desktop is up', async () => {
      const [kind, program = '', ...args] = JSON.parse(await container.inspect('{{json .Config.Healthcheck.Test}}'));
      expect(kind).toBe('CMD');
      await container.exec(program, ...args);
      expect((await runInContainer(args, { flags: ['--entrypoint', program] })).exitCode).toBe(1);
    });

    test('X refuses a client without the cookie', async () => {
      expect(await inTerminal(container, 'xdotool getdisplaygeometry')).toBe('1280 800');
      expect(await inTerminal(container, 'XAUTHORITY=/dev/null xdotool getdisplaygeometry')).toContain(
        'Authorization required',
      );
    });

    test('only the init and the root helper are root', async () => {
      const list =
        'for p in /proc/[0-9]*; do grep -qsP "^Uid:\\t0\\t" $p/status && tr "\\0" " " <$p/cmdline && echo; done';
      const asRoot = (await engineCommand('exec', '--user', '4321', container.name, 'sh', '-c', `${list}; true`))
        .split('\n')
        // The engine runs the health check as root, at times of its own choosing.
        .filter((line) => line.trim() !== '' && !/health\.js|runc.*init/.test(line));
      expect(asRoot).toEqual([expect.stringMatching(/^tini /), expect.stringContaining('root-main.js')]);
    });

    test('orphans leave no zombie', async () => {
      await inTerminal(container, '(true &)');
      const zombies = () => container.exec('sh', '-c', 'cat /proc/[0-9]*/stat 2>/dev/null | grep ") Z " || true');
      await expect.poll(zombies, { interval: 250 }).toBe('');
    });

    test('ours is the only TCP listener', async () => {
      const sockets = await container.exec('sh', '-c', 'cat /proc/net/tcp*');
      const listening = sockets
        .split('\n')
        .map((line) => line.trim().split(/\s+/))
        .filter(([, , , state]) => state === '0A')
        .map(([, address = '']) => address.split(':'))
        // Docker's own name server, on 127.0.0.11.
        .filter(([host]) => host !== '0B00007F');
      expect(listening.map(([, port = '']) => Number.parseInt(port, 16))).toEqual([8080]);
    });
  });

  // podman otherwise adds writable folders and a passwd entry, which Docker does not.
  const noPasswd = isPodman ? ['--passwd=false'] : [];
  const readOnly = ['--read-only', '--tmpfs', '/tmp', ...(isPodman ? ['--read-only-tmpfs=false'] : []), ...noPasswd];
  const oneUser = ['--cap-drop', 'ALL', '--user', '4321', ...noPasswd];
  const noNewPrivileges = ['--security-opt', 'no-new-privileges'];

  test.each([
    { mode: 'a read-only root and no new privileges', flags: [...readOnly, ...noNewPrivileges], uid: '1500' },
    {
      mode: 'those, no capabilities and an unknown user',
      flags: [...readOnly, ...noNewPrivileges, ...oneUser],
      uid: '4321',
    },
  ])('starts and takes input with $mode', async ({ flags, uid }) => {
    await using container = await startContainer({ flags });
    expect(await inTerminal(container, 'id -u')).toBe(uid);
    expect((await container.logs()).includes('Everything runs as one user')).toBe(uid === '4321');
  });

  test('Firefox shows a page with no capabilities, and has WebGL, as apt brought Mesa back', {
    tags: ['wide'],
  }, async () => {
    await using container = await startContainer({ target: 'full', flags: [...readOnly, ...oneUser] });
    const page = '<script>document.title = document.createElement("canvas").getContext("webgl")</script>';
    await container.driver.send('PUT', '/v1/files/page.html', page);
    await act(container, {
      type: 'open',
      command: ['firefox-esr', '~/page.html'],
      window: 'WebGLRenderingContext',
    });
  });

  test('a flow types a secret from a file that only its owner may read, and no app can', async () => {
    const [project, files, file] = [tempFolder(), tempFolder(), join(tempFolder(), 'pin')];
    writeFileSync(file, 'sesame\n', { mode: 0o600 });
    const steps = [
      { open: ['xterm'] },
      { type: 'echo ${PIN} > files/pin; cat /host/secrets/pin || touch files/refused\n' },
      { expect: { file: '~/files/refused', exists: true } },
    ];
    writeFileSync(join(project, 'a.yaml'), JSON.stringify({ secrets: ['PIN'], steps }));
    const flags = ['--volume', `${file}:/host/secrets/pin:ro`];
    const options = { project, files, flags, env: { PIN_FILE: '/host/secrets/pin' } };
    const { stdout } = await runInContainer(['test', 'a.yaml', '--secret', 'PIN'], options);
    expect([stdout, readIfThere(join(files, 'pin'))]).toEqual([expect.stringContaining('1 passed'), 'sesame\n']);
  });

  test('with no /files mount, a flow finds nothing that the last one left', async () => {
    const project = tempFolder();
    writeFileSync(join(project, 'a.yaml'), 'steps: [run: [mkdir, files/made]]');
    const { stdout } = await runInContainer(['test', 'a.yaml', '--repeat', '2'], { project });
    expect(stdout).toContain('2 passed');
  });

  test('as root with no capabilities, it refuses to start and names the fix', async () => {
    const { exitCode, stderr } = await runInContainer(['serve'], { flags: ['--cap-drop', 'ALL'] });
    expect(exitCode).toBe(2);
    expect(stderr).toContain('add --user');
    expect(stderr).not.toMatch(/^\s+at /m);
  });
});
