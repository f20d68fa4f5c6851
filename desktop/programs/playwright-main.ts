// Runs a model's Playwright scripts one after another, with one connection and one globalThis. Scripts come on stdin,
// messages go among the output behind the call's mark, and CDP has descriptor 3. Nothing here is a guard: a script can
// undo all of it.
import { Console } from 'node:console';
import { Socket } from 'node:net';
import { createInterface } from 'node:readline';
import { format, stripVTControlCharacters } from 'node:util';
import { runInThisContext } from 'node:vm';
import { type BrowserContext, chromium, type Dialog, type Page } from 'playwright-core';
import type { CdpClient, CdpMessage } from '../browser/pipe.ts';

type Call = { code: string; mark: string };

/** Shorter than Playwright's own, so that a wrong selector does not use up a call's time. */
const limits = { actionMs: 10_000, navigationMs: 30_000 };

// Else a loop that prints would fill the heap, and never reach the limit of output.
(Reflect.get(process.stdout, '_handle') as { setBlocking(is: boolean): void }).setBlocking(true);
const write = process.stdout.write.bind(process.stdout);
const inspectOptions = { depth: 6, maxArrayLength: 1000, maxStringLength: null, breakLength: Infinity };
const output = new Console({ stdout: process.stdout, inspectOptions });
const shared = globalThis as { page?: Page };
let running: Call | undefined;

const line = new Socket({ fd: 3 });
/** Our own requests count down, and Playwright's up. */
const waiting = new Map<number, (answer: CdpMessage) => void>();
let lastId = -10_000;
const transport: CdpClient = { send: (message) => line.write(`${JSON.stringify(message)}\n`), close: () => undefined };
let begun = '';
line.setEncoding('utf8').on('data', (text: string) => {
  const [end = '', ...more] = text.split('\n');
  const lines = [begun + end, ...more];
  begun = lines.pop() ?? '';
  // Each has a turn of its own, as Playwright deals with an answer before it expects what follows.
  for (const message of lines.map((each) => JSON.parse(each) as CdpMessage))
    setImmediate(() => (waiting.get(message.id ?? 0) ?? transport.onmessage)?.(message));
});

async function askDesktop<Result>(method: string, params = {}): Promise<Result> {
  const id = --lastId;
  const { result, error } = await new Promise<CdpMessage>((resolve) => {
    waiting.set(id, resolve);
    transport.send({ id, method, params });
  });
  waiting.delete(id);
  if (error) throw new Error(error.message);
  return result as Result;
}

const tell = ({ mark }: Call, message: object): unknown => write(`${mark}${JSON.stringify(message)}\n`);

function display(image: unknown): void {
  if (typeof image !== 'string' && !(image instanceof Uint8Array))
    throw new TypeError('display takes a PNG, as a Buffer or in base64, such as await page.screenshot().');
  const png = typeof image === 'string' ? image.replace(/^data:[^,]*,/, '') : Buffer.from(image).toString('base64');
  if (running) tell(running, { kind: 'display', png });
}

async function contentOf(path: unknown): Promise<unknown> {
  if (typeof path !== 'string') return path;
  const { name, base64 } = await askDesktop<{ name: string; base64: string }>('Deskhand.readFile', { path });
  return { name, mimeType: '', buffer: Buffer.from(base64, 'base64') };
}

/** A path to upload is one in the desktop's ~/files, which only the desktop can read. */
function uploadFromDesktop(instance: object, filesAt: number): void {
  const prototype = Object.getPrototypeOf(instance) as { setInputFiles: (...args: unknown[]) => Promise<void> };
  const { setInputFiles } = prototype;
  prototype.setInputFiles = async function (...args) {
    return setInputFiles.apply(this, args.with(filesAt, await Promise.all([args[filesAt]].flat().map(contentOf))));
  };
}

/** Playwright shows its classes only through their instances. Pages, locators and file choosers call these two. */
function adaptUploads(page: Page): void {
  uploadFromDesktop(page.mainFrame(), 1);
  const adaptHandles = (): void =>
    void page.evaluateHandle('document').then(
      (handle) => uploadFromDesktop(handle, 0),
      () => page.once('domcontentloaded', adaptHandles),
    );
  adaptHandles();
}

/** With the script's own lines of the stack, and no others. */
function explain(error: unknown): string {
  if (!(error instanceof Error)) return `Thrown: ${format(error)}`;
  const places = error.stack?.match(/script-\d+:\d+(:\d+)?/g) ?? [];
  const lines = [`${error.name}: ${error.message.trim()}`, ...places.slice(0, 10).map((place) => `    at ${place}`)];
  return stripVTControlCharacters(lines.join('\n'));
}

/** Between calls a dialog stays open, as the keys may answer it. Within one it would hold the script up. */
function answerUnexpected(context: BrowserContext, dialog: Dialog): void {
  const listeners = [context, dialog.page()].map((each) =>
    (each as NodeJS.EventEmitter | null)?.listenerCount('dialog'),
  );
  if (!running || (listeners[0] ?? 0) + (listeners[1] ?? 0) > 1) return;
  output.log(
    `[A dialog (${dialog.type()}) was dismissed: ${JSON.stringify(dialog.message())}. To accept one, first call page.once('dialog', (d) => d.accept()).]`,
  );
  dialog.dismiss().catch(() => undefined);
}

async function connect(): Promise<BrowserContext> {
  // Playwright's types leave this option out. Without it, one tab that is stuck keeps the script from all others.
  const browser = await chromium.connectOverCDP(transport, { maxPageAttachTime: limits.actionMs } as object);
  const context = browser.contexts()[0] as BrowserContext;
  context.setDefaultTimeout(limits.actionMs);
  context.setDefaultNavigationTimeout(limits.navigationMs);
  context.on('dialog', (dialog) => answerUnexpected(context, dialog));
  browser.close = context.close = async () => output.log("[The browser is the desktop's, and stays open.]");
  Object.assign(globalThis, { browser, context, display, console: output });
  adaptUploads((shared.page = await frontPage(context)));
  return context;
}

async function frontPage(context: BrowserContext): Promise<Page> {
  const { targetId } = await askDesktop<{ targetId: string }>('Deskhand.frontTab');
  for (const page of context.pages()) {
    const session = await context.newCDPSession(page);
    const { targetInfo } = await session.send('Target.getTargetInfo').finally(() => session.detach());
    if (targetInfo.targetId === targetId) return page;
  }
  return context.newPage();
}

for (const event of ['uncaughtException', 'unhandledRejection'])
  process.on(event, (error) => output.log(`[Nothing caught this.] ${explain(error)}`));

let connected: BrowserContext | undefined;
let count = 0;
for await (const text of createInterface({ input: process.stdin })) {
  const call = JSON.parse(text) as Call;
  running = call;
  let error: string | undefined;
  try {
    connected ??= await connect().catch((cause: unknown) => {
      output.log(`Playwright could not connect. ${explain(cause)}`);
      return process.exit(1);
    });
    if (shared.page?.isClosed?.() ?? true) shared.page = await frontPage(connected);
    const script = `(async () => {\n${call.code}\n})()`;
    const value: unknown = await runInThisContext(script, { filename: `script-${++count}`, lineOffset: -1 });
    if (value !== undefined) output.log(value);
  } catch (thrown) {
    // It goes with the output, which is scrubbed before it is cut.
    output.log('%s', explain(thrown));
    error = '';
  }
  running = undefined;
  tell(call, { kind: 'done', error });
}
process.exit(0);
