// The real image, in a real container engine.
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { type AddressInfo, createServer, type Server } from 'node:net';
import { join } from 'node:path';
import { execa } from 'execa';
import { vi } from 'vitest';
import { clientOf, tokens } from '../support/cli.ts';
import { root, tempFolder } from '../support/files.ts';

/** `chromium` is `slim` with that app added. */
export type Target = 'slim' | 'full' | 'chromium';

export type ContainerOptions = {
  /** The default is `slim`. */
  target?: Target;
  /** An image of the test's own, in place of a target. */
  image?: string;
  /** More flags for the engine's `run`. */
  flags?: string[];
  env?: Record<string, string>;
  /** Folders to mount at /host/project and /files. */
  project?: string;
  files?: string;
};

/** The time to allow a hook that calls `buildImage`: a first build installs every package. */
export const buildTimeoutMs = 30 * 60_000;

async function findEngine() {
  const wanted = process.env.DESKHAND_TEST_ENGINE;
  for (const name of wanted ? [wanted] : ['docker', 'podman']) {
    const { failed, message } = await execa(name, ['ps', '--quiet'], { reject: false, timeout: 60_000 });
    if (!failed) return name;
    if (wanted) throw new Error(`DESKHAND_TEST_ENGINE is ${wanted}, which does not answer. ${message}`);
  }
  process.stderr.write('Skipping the image tests: neither Docker nor podman answers.\n');
  return undefined;
}

/** For `describe.skipIf(!engine)`. */
export const engine = await findEngine();
export const isPodman = engine?.endsWith('podman') ?? false;

/** One command of the engine's. It never rejects. */
function attempt(args: string[]) {
  if (!engine) throw new Error('No container engine answers. Guard this test with describe.skipIf(!engine).');
  return execa(engine, args, { stdin: 'ignore', reject: false });
}

/** One command of the engine's, which must succeed. Gives its stdout. */
export async function engineCommand(...args: string[]) {
  const { failed, message, stdout } = await attempt(args);
  if (failed) throw new Error(message);
  return stdout;
}

/** Test files run in separate processes. An abstract socket is a lock that even a killed one cannot leave behind. */
async function takeBuildLock(): Promise<Server> {
  const listen = async () => {
    const server = createServer().listen('\0deskhand-test-build');
    await once(server, 'listening');
    return server;
  };
  return vi.waitFor(listen, { timeout: buildTimeoutMs, interval: 250 });
}

/** Vitest's main process is the parent of every worker, so its id and start time name one run of the tests. */
async function testRunId() {
  const { stdout } = await execa('cut', ['-d ', '-f1,22', `/proc/${process.ppid}/stat`]);
  return stdout.replace(' ', '-');
}

async function build(target: Target) {
  const image = `deskhand-test:${target}`;
  const run = await testRunId();
  await using _lock = await takeBuildLock();
  const built = await attempt(['image', 'inspect', '--format', '{{index .Config.Labels "deskhand.test-run"}}', image]);
  if (built.stdout === run) return image;
  const stage = target === 'chromium' ? ['--target=slim', '--build-arg=APPS=chromium'] : [`--target=${target}`];
  await buildWith(...stage, '--tag', image, `--label=deskhand.test-run=${run}`, root);
  return image;
}

/** The engine's `build`, with the flags that this machine needs. */
export function buildWith(...args: string[]) {
  const flags = process.env.DESKHAND_BUILD_FLAGS?.split(/\s+/).filter(Boolean) ?? [];
  // podman's own image format has no health check.
  if (isPodman) flags.push('--format', 'docker');
  return engineCommand('build', ...flags, ...args);
}

const builds = new Map<Target, Promise<string>>();

/** Builds a target once for the whole run of the tests, and gives the image's name. */
export function buildImage(target: Target) {
  const building = builds.get(target) ?? build(target);
  builds.set(target, building);
  return building;
}

async function runArguments({ target = 'slim', image, flags = [], env = {}, project, files }: ContainerOptions) {
  const name = `deskhand-test-${randomBytes(6).toString('hex')}`;
  const args = ['--name', name, ...flags];
  for (const [variable, value] of Object.entries(env)) args.push('--env', `${variable}=${value}`);
  if (project) args.push('--volume', `${project}:/host/project`);
  if (files) args.push('--volume', `${files}:/files`);
  const remove = async () => {
    await attempt(['kill', name]);
    await attempt(['rm', '--force', name]);
  };
  return { name, args: [...args, image ?? (await buildImage(target))], remove };
}

/** Runs `deskhand ARGS` in a container to its end. A bad exit code is no error. */
export async function runInContainer(command: string[], options: ContainerOptions = {}) {
  const { args, remove } = await runArguments(options);
  try {
    return await attempt(['run', ...args, ...command]);
  } finally {
    await remove();
  }
}

/** Chosen here and not by the engine, which may choose another when the container starts again. */
async function freePort() {
  await using server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  return (server.address() as AddressInfo).port;
}

/** Starts `deskhand serve ARGS` in a container, published on loopback, and waits until it is healthy. */
export async function startContainer(
  options: ContainerOptions & { args?: readonly string[]; onHostNetwork?: boolean } = {},
) {
  const env = { DESKHAND_TOKEN: tokens.driver, DESKHAND_CONSOLE_TOKEN: tokens.console, ...options.env };
  const { name, args, remove } = await runArguments({ ...options, env });
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;

  const inspect = (template: string) => engineCommand('inspect', '--format', template, name);
  const logs = async () => {
    const { stdout, stderr } = await attempt(['logs', name]);
    return `${stdout}\n${stderr}`;
  };
  const state = async () => {
    const response = await fetch(`${url}/healthz`, { signal: AbortSignal.timeout(5000) }).catch(() => undefined);
    return response?.ok ? 'healthy' : await inspect('{{.State.Status}}');
  };
  const untilHealthy = async () => {
    const outcome = await vi.waitUntil(() => state().then((now) => now !== 'running' && now), {
      timeout: 90_000,
      interval: 250,
    });
    if (outcome !== 'healthy') throw new Error(`The container is ${outcome}: ${await logs()}`);
  };

  try {
    // On the machine's own network, its apps can reach the servers that a test has on loopback.
    const network = options.onHostNetwork ? '--network=host' : `--publish=127.0.0.1:${port}:8080`;
    const address = options.onHostNetwork ? ['--host=127.0.0.1', `--port=${port}`] : [];
    await engineCommand('run', '--detach', network, ...args, 'serve', ...address, ...(options.args ?? []));
    await untilHealthy();
  } catch (error) {
    await remove();
    throw error;
  }
  return {
    name,
    url,
    driver: clientOf(url, tokens.driver),
    console: clientOf(url, tokens.console),
    /** Runs a program as the container's own user, which is root unless `--user` was given. Gives its stdout. */
    exec: (...command: string[]) => engineCommand('exec', name, ...command),
    inspect,
    logs,
    untilHealthy,
    [Symbol.asyncDispose]: remove,
  };
}

export type Container = Awaited<ReturnType<typeof startContainer>>;

/** The flag that forbids user namespaces, as Docker does and podman does not. */
export function withoutNamespaces() {
  const newUser = 0x10000000;
  const profile = {
    defaultAction: 'SCMP_ACT_ALLOW',
    syscalls: [
      { names: ['clone3'], action: 'SCMP_ACT_ERRNO', errnoRet: 38 },
      { names: ['unshare'], action: 'SCMP_ACT_ERRNO' },
      {
        names: ['clone'],
        action: 'SCMP_ACT_ERRNO',
        args: [{ index: 0, value: newUser, valueTwo: newUser, op: 'SCMP_CMP_MASKED_EQ' }],
      },
    ],
  };
  const path = join(tempFolder(), 'seccomp.json');
  writeFileSync(path, JSON.stringify(profile));
  return `--security-opt=seccomp=${path}`;
}
