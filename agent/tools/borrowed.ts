// Lends the library's locators to a tool, so that they wait and check as in a test, but act as the model.
import { parseAction } from '../../desktop/actions.ts';
import type { ActionResult, Computer, ScreenState } from '../../desktop/computer.ts';
import { isTakeover } from '../../desktop/control.ts';
import { codeOf, DeskhandError, type ErrorInfo } from '../../desktop/errors.ts';
import { Desktop } from '../../desktop/library/desktop.ts';
import type { ToolContext } from './tool.ts';

/** A locator would wait for the hand-back and go on. A model must look first, so it is not told that it was a takeover. */
const overtaken: ErrorInfo = { code: 'overtaken', message: 'A person took over before this was finished.' };

export function borrowDesktop(context: ToolContext, timeout: number): Promise<Desktop> {
  const { computer, signal } = context;
  const borrowed: Computer = {
    size: computer.size,
    async act({ actions, epoch = 0 }) {
      const results: ActionResult[] = [];
      let screen: ScreenState = 'unchanged';
      for (const action of actions) {
        const done = await context.act(parseAction(action));
        results.push(isTakeover(done.error?.code) ? { ...done, error: overtaken } : done);
        if (done.status !== 'ok') break;
        if (done.screen !== 'unchanged') screen = done.screen;
      }
      return { ok: results.every(({ status }) => status === 'ok'), epoch, results, screen };
    },
    query: (name, args) =>
      computer.query(name, args).catch((error: unknown) => {
        throw isTakeover(codeOf(error)) ? new DeskhandError(overtaken.code, overtaken.message) : error;
      }),
    observe: () => computer.observe(),
    release: () => computer.release(),
    untilHandedBack: (...args) => computer.untilHandedBack(...args),
    ask: (...args) => computer.ask(...args),
    claim: () => computer.claim(),
    close: () => Promise.resolve(),
  };
  return Desktop.on(borrowed, { timeout }).then((desktop) => {
    desktop.patience.signal = signal;
    return desktop;
  });
}
