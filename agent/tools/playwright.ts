// The playwright route: the model writes JavaScript, which works the desktop's browser through Playwright.
import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import { DeskhandError } from '../../base/errors.ts';
import { briefRestMs, type Computer } from '../../protocol/computer.ts';
import { notePassword, passwordMark } from '../../protocol/passwords.ts';
import { unlessTakeover } from '../../protocol/takeover.ts';
import { downloadNews } from './browser/index.ts';
import { codeSchema, onOneLine, stringsIn } from './code.ts';
import { describeCut, type Exchange, Interpreter, paragraphs, programLimits } from './interpreter.ts';
import { parseMessage, Script, scriptLimits } from './script.ts';
import { defineTool, type Tool, type ToolContext, type ToolResult } from './tool.ts';

/** How long a page or a download that a script has set off is waited for, and then the screen. */
const waits = { arrivalMs: 5000, restMs: 1000 };
const kept = { strings: 1000, characters: 128 };
const typingCall = /\.(fill|type|pressSequentially|insertText)\b/;
const afresh = 'What was in globalThis is gone, and the tabs are as they were left.';

/** `lost` completes "Node …", and means that the process is of no more use. */
type Ending = { hasFailed?: boolean; lost?: string; faults: string[] };

async function follow(exchange: Exchange, script: Script): Promise<Ending> {
  const faults: string[] = [];
  for (;;) {
    const news = await exchange.next();
    if (news.kind === 'takeover') return { faults, lost: 'was stopped, as a person stepped in' };
    if (news.kind !== 'message') return { faults, lost: describeCut(news) };
    const message = parseMessage(news.text);
    if (message?.kind === 'done') return { faults, hasFailed: message.error !== undefined };
    if (message?.kind !== 'display') return { faults, lost: 'sent a message that could not be read, and was killed' };
    const { error, stop } = await script.answer(message);
    if (stop) return { faults, lost: 'kept on displaying images, and was killed' };
    if (error && !faults.includes(error)) faults.push(error);
  }
}

/**
 * No key is pressed, so only the browser knows which of a script's strings went into a password field.
 * `earlier` keeps the others, as a later script may type one from `globalThis`.
 */
async function notePasswordsIn(code: string, earlier: string[], computer: Computer): Promise<void> {
  const written = [...new Set([...earlier, ...stringsIn(code)])];
  const text = written.map((each) => each.replaceAll(/\\(.)/g, '$1')).join('\n');
  const scrubbed = (await computer.query('scrub', { text })).split('\n');
  const passwords = written.filter((_, index) => scrubbed[index] === passwordMark);
  const others = written.filter((each) => each.length <= kept.characters && !passwords.includes(each));
  earlier.splice(0, Infinity, ...others.slice(-kept.strings));
  for (const password of passwords) await notePassword(computer, randomUUID(), [password]);
}

async function runScript(
  node: Interpreter,
  code: string,
  strings: string[],
  context: ToolContext,
): Promise<ToolResult> {
  const { computer, signal } = context;
  const { dialog } = await computer.query('tabs', {}, signal);
  let exchange = await node.begin(context);
  const endedSince = await exchange.endedAlready();
  if (endedSince) {
    await node.end();
    exchange = await node.begin(context);
  }
  // Playwright cannot connect to a page that a dialog holds up, nor does a script hear of one that is open already.
  if (dialog) throw new DeskhandError('dialog_open', paragraphs(dialog.text, endedSince && afresh));
  await exchange.write(`${JSON.stringify({ code, mark: exchange.mark })}\n`);
  const script = new Script(context);
  const { hasFailed, lost, faults } = await follow(exchange, script).finally(() =>
    notePasswordsIn(code, strings, computer),
  );
  if (lost) await node.end();
  await computer
    .query('tabs', { waitMs: waits.arrivalMs }, signal)
    .then(() => computer.query('rest', { quietMs: briefRestMs, limitMs: waits.restMs }, signal))
    .catch(unlessTakeover);
  const { pictures } = script;
  const said = paragraphs(
    endedSince && `[Before this call, Node ${endedSince}. ${afresh}]`,
    await exchange.output(),
    ...faults,
  );
  if (!hasFailed && !lost && faults.length === 0) return { text: said, pictures };
  const state = lost ? `Node ${lost}. ${afresh}` : 'globalThis is kept.';
  return { error: paragraphs(said, `${state} What the script had done is not undone.`), pictures };
}

export function playwrightTool(): Tool {
  const node = new Interpreter('playwright');
  const downloads = downloadNews();
  const strings: string[] = [];
  let isFollowing = false;
  const news: Tool['news'] = (computer) => {
    isFollowing = true;
    return downloads(computer);
  };
  const tool = defineTool({
    name: 'exec_js',
    description: [
      "Run JavaScript that works the desktop's browser with Playwright. The code is the body of an async function, and",
      'only what you put on globalThis lasts between calls. These are ready: browser, context, page, Buffer,',
      'console.log for text, and display(png) to look at a Buffer or base64, such as await page.screenshot().',
      "To read a page, log await page.ariaSnapshot({ mode: 'ai' }). page stays the same tab until you assign it.",
      'setInputFiles takes paths in ~/files. Downloads land there by',
      "themselves, so call no saveAs. A dialog is dismissed unless you listen first: page.once('dialog', (d) => d.accept()).",
      'Only http and https open. There are no new contexts, no cookies and no context.request.',
      `A call may use ${programLimits.seconds} s and ${scriptLimits.images} images, and you get a screenshot after each turn.`,
    ].join(' '),
    takes: z.object({ code: codeSchema }),
    describe: ({ code }) => `run Playwright: ${onOneLine(code)}`,
    mayType: ({ code }) => (typingCall.test(code) ? stringsIn(code) : []),
    async run({ code }, context) {
      // The first look only marks where this run's downloads begin.
      if (!isFollowing) await news(context.computer);
      return runScript(node, code, strings, context);
    },
    close: () => node.end(),
  });
  return { ...tool, news };
}
