// The real command, in a process of its own.
import { join } from 'node:path';
import { execa, type Options } from 'execa';
import { vi } from 'vitest';
import { root, tempFolder } from './files.ts';

export const sourceScript = join(root, 'cli/main.ts');

/** From build.ts. A benchmark that borrows these helpers has none. */
const built = process.env.DESKHAND_TEST_PACKAGE;

export const mainScript = built ? join(built, 'dist/cli/main.js') : sourceScript;

/** Without it, every start compiles the code again. */
export const compileCache = { NODE_COMPILE_CACHE: built ? join(built, 'cache') : '' };

type CliOptions = Omit<Options, 'env'> & { env?: Record<string, string>; script?: string };

/** It sees no variable of the caller's but PATH and Node's cache, runs in an empty folder unless given one, and never rejects. */
export function deskhand(args: string[], { env, script = mainScript, ...options }: CliOptions = {}) {
  return execa(process.execPath, [script, ...args], {
    cwd: tempFolder(),
    stdin: 'ignore',
    ...options,
    encoding: 'utf8',
    lines: false,
    env: { PATH: process.env.PATH, ...compileCache, ...env },
    extendEnv: false,
    reject: false,
  });
}

export const tokens = { driver: 'driver-token-for-tests', console: 'console-token-for-tests' };

/** Requests to a running desktop, as the holder of one token. */
export function clientOf(url: string, token?: string) {
  const send = (method: string, path: string, body?: unknown, headers: Record<string, string> = {}) =>
    fetch(`${url}${path}`, {
      method,
      headers: { ...(token && { authorization: `Bearer ${token}` }), ...headers },
      body: body === undefined || typeof body === 'string' || body instanceof Uint8Array ? body : JSON.stringify(body),
    });
  const json = async (method: string, path: string, body?: unknown) =>
    JSON.parse(await (await send(method, path, body)).text());
  return { send, json };
}

/** Starts `deskhand serve` on a free port, and waits until it is healthy. */
export async function startServe(args: string[] = [], options: CliOptions = {}) {
  const cwd = String(options.cwd ?? tempFolder());
  const env = { DESKHAND_TOKEN: tokens.driver, DESKHAND_CONSOLE_TOKEN: tokens.console, ...options.env };
  const child = deskhand(['serve', '--port', '0', ...args], { ...options, cwd, env });
  let stdout = '';
  child.stdout?.on('data', (chunk) => {
    stdout += chunk;
  });
  const failure = child.then(({ stderr }) => Promise.reject(new Error(`serve ended: ${stderr}`)));
  failure.catch(() => undefined);
  await Promise.race([failure, vi.waitUntil(() => /DESKHAND_URL=.*\n/.test(stdout), 60_000)]);
  const url = /DESKHAND_URL=(\S+)/.exec(stdout)?.[1] ?? '';
  const stop = async () => {
    child.kill('SIGTERM');
    return await child;
  };
  return {
    url,
    link: /Console: (\S+)/.exec(stdout)?.[1] ?? '',
    cwd,
    pid: child.pid ?? 0,
    stdout,
    ended: () => child.then((result) => result),
    driver: clientOf(url, tokens.driver),
    console: clientOf(url, tokens.console),
    stop,
    async [Symbol.asyncDispose]() {
      await stop();
    },
  };
}

export type Served = Awaited<ReturnType<typeof startServe>>;
