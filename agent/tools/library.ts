import { Desktop } from '../../library/desktop.ts';
import type { WaiterOptions } from '../../library/waiter.ts';
import type { Action } from '../../protocol/actions.ts';
import { relayed, type SentAction } from '../../protocol/relayed.ts';
import type { ToolContext } from './tool.ts';

/** How long a control that a model has read gets to be ready. */
export const readyLimitMs = 3000;

/** The library, whose locators wait and check as in a test, but act as the model. */
export function desktopOf(context: ToolContext, timeout: number, more: WaiterOptions = {}): Promise<Desktop> {
  const { computer, signal, space, epoch } = context;
  const send = (action: Action): Promise<SentAction> => context.act(action);
  return Desktop.on(relayed(computer, { epoch, send }), {
    placeOf: space.placeOf,
    ...more,
    timeout,
    signal,
    failsOnTakeover: true,
  });
}
