// Calls between the controller and its helper processes, over a pipe that only the two of them hold.
import { type ChildProcess, fork } from 'node:child_process';
import { Socket } from 'node:net';
import { codeOf, DeskhandError, type ErrorInfo, messageOf } from '../../base/errors.ts';
import { inImage, scriptPath } from '../../base/package.ts';

type Handlers = Record<string, (...args: never[]) => unknown>;
type Request = { id: number; name: string; args: never[] };
type Response = { id: number; result?: unknown; error?: ErrorInfo };

/** The helper's side. A socket that a handler gives is handed over. `finish` runs when the controller is gone, however it ended. */
export function answerCalls(handlers: Handlers, finish: () => unknown): void {
  const respond = async ({ id, name, args }: Request): Promise<void> => {
    let response: Response;
    try {
      response = { id, result: await handlers[name]?.(...args) };
    } catch (error) {
      response = { id, error: { code: codeOf(error) ?? 'internal', message: messageOf(error) } };
    }
    // With a callback, a pipe that has just closed is not an uncaught error.
    if (response.result instanceof Socket) process.send?.({ id }, response.result, {}, () => undefined);
    else process.send?.(response, () => undefined);
  };
  const exit = (): void =>
    void Promise.resolve()
      .then(finish)
      .finally(() => process.exit(0));
  process.on('message', (request: Request) => void respond(request));
  process.once('disconnect', exit);
  if (!process.connected) exit();
  // A signal sent to everything at once is the controller's to handle: it still needs us in order to stop tidily.
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => undefined);
}

/** The controller's side. The helper inherits no environment but `PATH` and Node's cache, so it holds no keys. */
export class Helper<Api extends Handlers> {
  readonly #process: ChildProcess;
  readonly #exited: Promise<void>;
  readonly #waiting = new Map<number, PromiseWithResolvers<unknown>>();
  #lastId = 0;

  /** `afterDeath` does the tidying of a helper that was killed or has crashed. */
  constructor(module: string, args: string[] = [], afterDeath?: (pid: number) => Promise<void>) {
    this.#process = fork(scriptPath(module), args, {
      cwd: '/',
      // In the image the helpers are other users, who must share no compiled code with the controller.
      env: { PATH: process.env.PATH, ...(!inImage && { NODE_COMPILE_CACHE: process.env.NODE_COMPILE_CACHE }) },
      // Left alone, V8 grows its young heap by some 30 MB over a helper's life.
      execArgv: ['--disable-warning=ExperimentalWarning', '--max-semi-space-size=4'],
      detached: true,
      serialization: 'advanced',
      stdio: ['ignore', 'ignore', 'inherit', 'ipc'],
    });
    this.#process.on('message', ({ id, result, error }: Response, socket) => {
      if (error) this.#waiting.get(id)?.reject(new DeskhandError(error.code, error.message));
      else this.#waiting.get(id)?.resolve(socket ?? result);
    });
    const exit = new Promise((resolve) => this.#process.once('exit', resolve).on('error', resolve));
    this.#exited = exit.then(async (code) => {
      for (const call of this.#waiting.values()) call.reject(gone());
      if (code !== 0 && this.#process.pid) await afterDeath?.(this.#process.pid);
    });
    this.#keepAlive(false);
  }

  get alive(): boolean {
    return this.#process.connected;
  }

  async call<Name extends keyof Api & string>(
    name: Name,
    ...args: Parameters<Api[Name]>
  ): Promise<Awaited<ReturnType<Api[Name]>>> {
    if (!this.alive) throw gone();
    const id = ++this.#lastId;
    const call = Promise.withResolvers<unknown>();
    this.#waiting.set(id, call);
    this.#keepAlive(true);
    this.#process.send({ id, name, args }, (error) => error && call.reject(gone()));
    try {
      return (await call.promise) as Awaited<ReturnType<Api[Name]>>;
    } finally {
      this.#waiting.delete(id);
      if (this.alive) this.#keepAlive(this.#waiting.size > 0);
    }
  }

  /** Lets the helper finish, and waits until it has. */
  async end(): Promise<void> {
    this.#process.ref();
    if (this.alive) this.#process.disconnect();
    await this.#exited;
  }

  // An idle helper must not keep a script from exiting.
  #keepAlive(needed: boolean): void {
    const method = needed ? 'ref' : 'unref';
    this.#process[method]();
    this.#process.channel?.[method]();
  }
}

function gone(): DeskhandError {
  return new DeskhandError('desktop_lost', "The desktop's supervisor has ended. Start the desktop again.");
}
