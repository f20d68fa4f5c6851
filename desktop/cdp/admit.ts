// Lets a client into the browser. It works pages past the gate, so it is kept out, or cut off, wherever the gate has
// something to guard: in a takeover, with --confirm and with secrets.
import { DeskhandError } from '../../base/errors.ts';
import { whyNoScripts } from '../../protocol/browser.ts';
import type { Browser } from '../browser/browser.ts';
import type { Control } from '../control.ts';
import type { Machine } from '../machine.ts';
import { Guest, type GuestHooks } from './guest.ts';

type Desktop = { machine: Machine; control: Control };

const names = { user: '/v1/cdp', model: '--route playwright' };

export async function admit(desktop: Desktop, hooks: GuestHooks): Promise<{ guest: Guest; browser: Browser }> {
  const { machine, control } = desktop;
  const { secrets, session } = machine;
  const assertUnguarded = (): void => {
    control.assertAgent();
    const why = whyNoScripts(names[hooks.asker], { ...session.setUp.guards, secrets: secrets.declared });
    if (why) throw new DeskhandError('forbidden', why);
  };
  assertUnguarded();
  const browser = await machine.browser.open();
  const client = await browser.pipe.attach();
  try {
    assertUnguarded();
  } catch (error) {
    client.close();
    throw error;
  }
  const onTakeover = (): void => guest.end('a person took over the desktop');
  const onSecret = (): void => guest.end('a secret was declared, which it could have read');
  const guest = new Guest(browser, client, {
    ...hooks,
    ended(reason) {
      control.off('taken', onTakeover);
      secrets.watchers.delete(onSecret);
      hooks.ended(reason);
    },
  });
  control.on('taken', onTakeover);
  secrets.watchers.add(onSecret);
  return { guest, browser };
}
