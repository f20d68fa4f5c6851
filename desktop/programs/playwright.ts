// The desktop's end of the playwright route. The model's Node speaks CDP on a line of its own, which goes no further
// than this process, so the route needs no port and works from afar as it does here.
import { z } from 'zod';
import { scriptPath } from '../../base/package.ts';
import { unlessAborted } from '../../base/poll.ts';
import type { Command as ProgramCommand, ProgramOutput } from '../../protocol/programs.ts';
import type { Steering } from '../../protocol/steering.ts';
import type { Browser } from '../browser/browser.ts';
import { notePrivate } from '../browser/reading.ts';
import { payloadOf } from '../browser/upload.ts';
import { admit } from '../cdp/admit.ts';
import { cdpLimits, type Command, type Guest } from '../cdp/guest.ts';
import type { Params } from '../cdp/rules.ts';
import type { Control } from '../control.ts';
import type { Machine } from '../machine.ts';
import { bareEnvironment } from './python.ts';

export type LinkParts = { machine: Machine; control: Control; steering: Steering };
type Line = { write(text: string): Promise<void>; read(): Promise<ProgramOutput>; kill(): Promise<void> };

/** A page that is stuck cannot be asked, and tells a script nothing either. */
const notingLimitMs = 2000;
const leavesPage = /^Page\.(navigate|reload|close)|^Target\.closeTarget$/;
/** Code for a page: the passwords in it, and in the frames that it can reach. */
const passwordsInPage = `(function within(frame) {
  let own = [];
  try {
    own = frame[Symbol.for('deskhand')].survey().passwords;
  } catch {}
  return own.concat(...Array.from({ length: frame.length }, (_, at) => within(frame[at])));
})(window)`;
const passwordsSchema = z.object({ result: z.object({ value: z.array(z.string()) }) });

export const playwrightCommand: ProgramCommand = {
  argv: [process.execPath, '--max-old-space-size=1024', scriptPath('desktop/programs/playwright-main')],
  env: bareEnvironment,
  hasLine: true,
};

export class PlaywrightLink {
  /** Completes "It …", once the link has ended. The program goes with it, so that no script goes on where it left off. */
  cut: string | undefined;
  readonly #ended = new AbortController();
  readonly #parts: LinkParts;
  readonly #line: Line;
  #open: { guest: Guest; browser: Browser } | undefined;
  /** What the browser has said in this turn of the event loop. */
  #unsent = '';

  constructor(parts: LinkParts, line: Line) {
    this.#parts = parts;
    this.#line = line;
  }

  /** `start` starts the program, once the desktop has let it in. */
  async open(start: () => Promise<void>): Promise<void> {
    this.#open = await admit(this.#parts, {
      asker: 'model',
      hear: (text) => this.#tell(text),
      before: (command) => this.#before(command),
      ended: (reason) => {
        this.cut ??= `was stopped, as ${reason}`;
        this.#ended.abort();
        this.#line.kill().catch(() => undefined);
      },
    });
    await start().catch((error: unknown) => {
      this.close();
      throw error;
    });
    if (this.cut) await this.#line.kill();
    this.#relay(this.#open.guest).catch(() => this.close());
  }

  close(): void {
    this.#open?.guest.end('its run ended');
  }

  /** Learns the cookies, and the passwords in every tab, so that they are taken out of what a script prints. */
  async notePrivate(): Promise<void> {
    const browser = this.#open?.browser;
    if (!browser || browser.pipe.isClosed) return;
    const limit = AbortSignal.timeout(notingLimitMs);
    const { all = [] } = (await browser.tabs.list().catch(() => undefined)) ?? {};
    const noted = all.map((tab) => tab.ask((page) => notePrivate(browser, page), limit));
    await Promise.allSettled([browser.noteCookies(), ...noted]);
  }

  #tell(text: string): void {
    if (this.#unsent === '')
      setImmediate(() => {
        this.#line.write(this.#unsent).catch(() => undefined);
        this.#unsent = '';
      });
    this.#unsent += `${text}\n`;
  }

  async #relay(guest: Guest): Promise<void> {
    for (let begun = ''; !this.cut; ) {
      const { text, ended } = await this.#line.read();
      const [end = '', ...more] = text.split('\n');
      const lines = [begun + end, ...more];
      if (lines.some(({ length }) => length > cdpLimits.messageMegabytes * 2 ** 20))
        return guest.end(`it sent more than ${cdpLimits.messageMegabytes} MB at once`);
      begun = lines.pop() ?? '';
      for (const line of lines) await guest.send(line);
      this.cut ??= ended;
    }
    this.close();
  }

  /** A script may read a password and leave its page at once. A page answers in order, so this need not be waited for. */
  #notePasswordsAhead(sessionId: string | undefined): void {
    const browser = this.#open?.browser;
    browser?.pipe
      .call('Runtime.evaluate', { expression: passwordsInPage, returnByValue: true, silent: true }, sessionId)
      .then((answer) => {
        for (const password of passwordsSchema.parse(answer).result.value)
          browser.parts.privacy.notePassword(password, password);
      })
      .catch(() => undefined);
  }

  async #before({ method, params, sessionId }: Command): Promise<Params | undefined> {
    const { steering, machine } = this.#parts;
    if (leavesPage.test(method)) await unlessAborted(this.notePrivate(), this.#ended.signal);
    await steering.untilResumed(this.#ended.signal);
    if (steering.state.corrected) {
      this.#open?.guest.end('a person sent a message');
      return {};
    }
    if (/^Runtime\.(callFunctionOn|evaluate)$/.test(method)) this.#notePasswordsAhead(sessionId);
    if (method === 'Deskhand.frontTab') return { targetId: (await this.#open?.browser.tabs.named())?.targets.page };
    if (method !== 'Deskhand.readFile') return undefined;
    const { name, buffer } = await payloadOf(machine.session, String(params.path));
    return { name, base64: buffer.toString('base64') };
  }
}
