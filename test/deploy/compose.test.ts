// compose.yaml, run by docker-compose on a podman of its own, in a network namespace that stands for the host.
import { once } from 'node:events';
import { cpSync, existsSync, globSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { pipeline } from 'node:stream';
import { execa } from 'execa';
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { buildImage, buildTimeoutMs, engineCommand, isPodman } from '../image/engine.ts';
import { type ModelServer, startModelServer } from '../providers/index.ts';
import { tokens } from '../support/cli.ts';
import { readIfThere, root, tempFolder } from '../support/files.ts';
import { orderFlow, orderOf, orderPath } from './service.ts';
import { cannotTest, toolEnv, toolFolders } from './tools.ts';

const programs = ['docker-compose', 'netavark', 'aardvark-dns', 'unshare', 'nsenter', 'ip', 'iptables'];
const conditions = { podman: isPodman, root: process.getuid?.() === 0 };
/** The provider's address. It exists only in the namespace. */
const outside = '198.51.100.1';

const state = tempFolder();
const folder = tempFolder();
const env: Record<string, string> = {
  ...toolEnv,
  HOME: state,
  DOCKER_HOST: `unix://${state}/podman.sock`,
  CONTAINERS_CONF: join(state, 'containers.conf'),
  CONTAINERS_STORAGE_CONF: join(state, 'storage.conf'),
  NETAVARK_FW: 'iptables',
  DESKHAND_TOKEN: tokens.driver,
  DESKHAND_CALL_TOKEN: 'call-token-for-tests',
};
const options = { env, extendEnv: false, cwd: folder, stdin: 'ignore' } as const;
const cleanUps: (() => unknown)[] = [];
let enter: string[];
let model: ModelServer;

const onHost = (...command: string[]) => execa('nsenter', [...enter, ...command], options);
const compose = (...args: string[]) => execa('docker-compose', args, options);

/** It reads the machine's images, and shares nothing else with its podman. */
async function startEngine() {
  const { store, host } = JSON.parse(await engineCommand('info', '--format=json'));
  writeFileSync(
    join(state, 'storage.conf'),
    `[storage]\ndriver = "${store.graphDriverName}"\ngraphroot = "${state}/root"\nrunroot = "${state}/run"
[storage.options]\nadditionalimagestores = ["${store.graphRoot}"]\n`,
  );
  writeFileSync(
    join(state, 'containers.conf'),
    `[containers]\ndefault_ulimits = ["nofile=16384:16384", "nproc=4096:4096"]
[network]\nnetwork_backend = "netavark"\nnetwork_config_dir = "${state}/networks"
[engine]\nruntime = "${host.ociRuntime.name}"\ncgroup_manager = "cgroupfs"\nevents_logger = "file"
tmp_dir = "${state}/tmp"\nhelper_binaries_dir = ${JSON.stringify(toolFolders)}\n`,
  );
  const command = ['--net', '--mount', 'podman', 'system', 'service', '--time=0', `${env.DOCKER_HOST}`];
  const service = execa('unshare', command, { ...options, reject: false });
  cleanUps.push(() => service.kill() && service);
  await vi.waitUntil(() => existsSync(join(state, 'podman.sock')), 60_000);
  enter = [`--target=${service.pid}`, '--net', '--mount'];
  await onHost('ip', 'link', 'set', 'lo', 'up');
  await onHost('ip', 'address', 'add', outside, 'dev', 'lo');
}

/** The model's server is outside the namespace, and a Unix socket leads to it. */
async function exposeModel() {
  const socket = join(state, 'model.sock');
  const bridge = createServer((client) =>
    pipeline(client, connect(Number(new URL(model.url).port), '127.0.0.1'), client, () => undefined),
  ).listen(socket);
  const listen = `net.createServer((client) => stream.pipeline(client, net.connect(process.argv[1]), client, () => {}))
    .listen(80, '${outside}', () => console.log('ready'))`;
  const relay = execa('nsenter', [...enter, process.execPath, '--eval', listen, socket], { reject: false });
  cleanUps.push(() => bridge.close() && relay.kill() && relay);
  await once(relay.stdout, 'data');
  Object.assign(env, { ANTHROPIC_API_KEY: model.apiKey, ANTHROPIC_BASE_URL: `http://${outside}` });
}

describe.skipIf(cannotTest('Compose', programs, conditions))('compose.yaml', () => {
  beforeAll(async () => {
    const image = await buildImage('slim');
    const files = join(folder, 'files');
    mkdirSync(files);
    cpSync(join(root, 'compose.yaml'), join(folder, 'compose.yaml'));
    const services = {
      desktop: { image },
      console: { image },
      agent: { image },
      calls: { image },
      'calls-port': { image },
    };
    writeFileSync(join(folder, 'compose.override.yaml'), JSON.stringify({ services }));
    const text = `node -e "net.connect(80, '${outside}', process.exit).on('error', (e) => console.log(e.code))" >out; mv out files\n`;
    model = await startModelServer('anthropic', async ({ turn }) => {
      if (turn === 1) return { calls: [{ type: 'type', text }] };
      await expect.poll(() => existsSync(join(files, 'out'))).toBe(true);
      return { text: 'Tried.' };
    });
    cleanUps.push(() => model.close());
    await startEngine();
    await exposeModel();
    cleanUps.push(() => compose('--profile=calls', 'down', '--volumes', '--timeout=0'));
    await compose('up', '--detach', '--no-build');
    // Without systemd, podman runs no health check by itself.
    const check = () => onHost('podman', 'healthcheck', 'run', 'deskhand-desktop-1');
    await vi.waitFor(check, { timeout: 90_000, interval: 500 });
  }, buildTimeoutMs);
  afterAll(async () => {
    for (const cleanUp of cleanUps.reverse()) await Promise.resolve(cleanUp()).catch(console.error);
  });

  test('does not start without a token', async () => {
    const start = execa('docker-compose', ['config'], { ...options, env: { ...env, DESKHAND_TOKEN: '' } });
    await expect(start).rejects.toThrow('DESKHAND_TOKEN');
  });

  test('the agent reaches its model, the desktop does not, and a person follows the run on 127.0.0.1:8080', async () => {
    const run = await compose('run', '--rm', '-T', 'agent', 'run', 'Try to get out', '--open=xterm', '--out=record');

    expect([run.stdout.trim(), model.violations]).toEqual(['Tried.', []]);
    expect(readIfThere(join(folder, 'files/out'))).toBe('ENETUNREACH\n');
    expect(JSON.parse(readFileSync(join(folder, 'record/result.json'), 'utf8')).status).toBe('done');
    const [, url, token] = /Console: (\S+)#token=(\S+)/.exec((await compose('logs', 'desktop')).stdout) ?? [];
    expect(url).toBe('http://127.0.0.1:8080/');
    const look = `const headers = { authorization: 'Bearer ${token}' };
      console.log(await (await fetch('${url}v1/runs', { headers })).text());
      new WebSocket('${url}v1/vnc', { headers }).onmessage = async ({ data }) => process.exit(console.log(await data.text()));`;
    const { stdout } = await onHost(process.execPath, '--input-type=module', '--eval', look);
    expect(stdout).toMatch(/Try to get out[^]*RFB 003/);
  });

  test('only the agent has the key, and neither container on both networks forwards packets', async () => {
    const { stdout: settings } = await onHost('podman', 'inspect', 'deskhand-desktop-1', 'deskhand-console-1');
    expect(settings).toContain(tokens.driver);
    expect(settings).not.toContain(model.apiKey);
    const forwarding = '/proc/sys/net/ipv4/ip_forward';
    const answers = [
      await onHost('podman', 'exec', 'deskhand-console-1', 'cat', forwarding),
      await compose('run', '--rm', '-T', '--entrypoint=cat', 'agent', forwarding),
    ];
    expect(answers.map(({ stdout }) => stdout.trim())).toEqual(['0', '0']);
  });

  test('the service takes a call on 127.0.0.1:8081, and its answer still arrives when Compose stops', async () => {
    const [flows, files] = [join(folder, 'examples/service'), join(folder, 'files')];
    mkdirSync(flows, { recursive: true });
    writeFileSync(join(flows, 'order.yaml'), orderFlow);
    writeFileSync(join(files, 'hold'), '');
    await compose('up', '--detach', '--no-build', 'calls');
    const check = () => onHost('podman', 'healthcheck', 'run', 'deskhand-calls-1');
    await vi.waitFor(check, { timeout: 90_000, interval: 500 }).catch(async (cause) => {
      throw new Error((await compose('logs', 'calls')).stdout, { cause });
    });
    const send = async (path: string, request = {}) => {
      const script = `console.log(await (await fetch('http://127.0.0.1:8081${path}', ${JSON.stringify(request)})).text())`;
      return JSON.parse((await onHost(process.execPath, '--input-type=module', '--eval', script)).stdout);
    };

    const inFlight = send(orderPath, orderOf('Paper', env.DESKHAND_CALL_TOKEN));
    await expect.poll(() => existsSync(join(files, 'begun-Paper'))).toBe(true);
    const stopped = compose('stop', 'calls', 'calls-port');
    await expect.poll(() => send('/readyz')).toMatchObject({ error: { code: 'not_ready' } });
    rmSync(join(files, 'hold'));

    expect(await inFlight).toMatchObject({ status: 'done', outputs: { number: '1' } });
    await stopped;
    expect(globSync(join(flows, '_calls/**/orders.txt')).map(readIfThere)).toContain('Order 1: 12 x Paper\n');
  });
});
