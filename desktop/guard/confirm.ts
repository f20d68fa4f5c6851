// --confirm: asks a person before a control with a certain name is used, by pointer or by key.
import { setTimeout as sleep } from 'node:timers/promises';
import { DeskhandError } from '../../base/errors.ts';
import { contains } from '../../base/geometry.ts';
import { type Action, aimOf, keyUseOf, traitsOf } from '../../protocol/actions.ts';
import { overtaken, seekConsent, withControls } from '../../protocol/consent.ts';
import { isModifier, parseChord, parseHeld } from '../../protocol/keys.ts';
import { withoutPasswords } from '../../protocol/password-foresight.ts';
import { summarise } from '../../protocol/questions.ts';
import type { Hook } from '../gate.ts';
import { textToKeysyms } from '../input/text.ts';
import type { Machine } from '../machine.ts';
import type { DesktopParts } from '../parts.ts';
import { treeLagMs } from '../quirks/timers.ts';
import type { Snapshot } from '../tree/node.ts';
import { cut } from './cut.ts';
import { activates, type Keys, namesAt, namesForKeys, type Reader } from './reach.ts';

/** X starts to repeat a key after 660 ms. */
const repeatsAfterMs = 500;

/** The keys that an action puts down, if it has any. Those that are held count too: they repeat, and go down again after a text. */
function keysOf(action: Action, { keyboard, secrets }: Machine): Keys | undefined {
  const { text, secret, chord, held: holding } = keyUseOf(action);
  const typed = secret === undefined ? text : secrets.valueOf(secret);
  const own = [
    ...textToKeysyms(typed ?? ''),
    ...(chord ? parseChord(chord) : []),
    ...parseHeld(holding).filter((key) => !isModifier(key)),
  ];
  if (own.length === 0) return undefined;
  const held = [...keyboard.heldKeysyms];
  const all = [...held, ...own, ...(typed ? held : [])];
  return {
    keys: all.filter((key) => !isModifier(key)),
    modifiers: all.filter(isModifier),
    together: !typed,
  };
}

function staysDown(action: Action): boolean {
  return action.type === 'key' ? (action.holdMs ?? 0) >= repeatsAfterMs : action.type !== 'type';
}

/** Waits out the lag of Chromium's tree. A key or a link may have scrolled as well as the wheel. */
async function currentSnapshot(machine: Machine, needsPlaces: boolean): Promise<Snapshot> {
  const [start, { sinceInputMs, stillMs }] = [performance.now(), machine.settler];
  const reader = await machine.tree();
  const snapshot = await reader.snapshot();
  const times = { sinceInputMs: Math.min(sinceInputMs, stillMs), stillMs, hasScrolled: needsPlaces, isNew: false };
  const shown = snapshot.windows.filter(({ minimized }) => !minimized);
  const lagMs = Math.max(0, ...shown.map(({ toolkit = '' }) => treeLagMs(toolkit, times)));
  if (lagMs === 0) return snapshot;
  await sleep(Math.max(lagMs - (performance.now() - start), 0));
  return reader.snapshot();
}

export function confirmByName(computer: DesktopParts, pattern: RegExp): Hook {
  const { machine, journal, steering } = computer;
  const read: Reader = async ({ unread }) => {
    const [{ reader }, frame] = await Promise.all([machine.sight(), machine.mirror.frame()]);
    const pages = await Promise.all(unread.map((area) => reader.read(frame, area)));
    const pictures = await Promise.all(
      pages.flatMap(({ rough }) => rough).map((area) => reader.readPicture(frame, area)),
    );
    const phrases = [...pages.flatMap((page) => page.phrases), ...pictures.flatMap((each) => each ?? [])];
    return phrases.map(({ text, box }) => ({ name: text, box }));
  };
  /** Where a button went down, if that was agreed to: its coming up there is the same click. */
  let agreed: string | undefined;

  async function atStake(action: Action): Promise<string | undefined> {
    const isPointer = traitsOf(action).pointer === 'clicks';
    const keys = keysOf(action, machine);
    const field = action.type === 'upload' ? action.element : undefined;
    if (field && pattern.test('upload')) return 'an upload';
    if (!isPointer && !keys && !field) return undefined;
    const snapshot = await currentSnapshot(machine, isPointer);
    const active = snapshot.windows.find((window) => window.active);
    const aim = aimOf(action);
    const points = aim.atPointer ? [await machine.mouse.position()] : aim.points;
    const frozen = snapshot.windows.find(
      ({ tree, frame, active }) =>
        tree === 'not responding' && (isPointer ? points.some((point) => contains(frame, point)) : active),
    );
    if (frozen) return `something in ${JSON.stringify(frozen.name)}, which is not responding`;
    const names = await Promise.all([
      ...(isPointer ? points : []).map((point) => namesAt(snapshot, point, read)),
      active && keys ? namesForKeys(active, keys, read) : [],
    ]);
    const browser = machine.browser.running;
    const use = { points: isPointer ? points : [], keys, field };
    const name =
      names.flat().find((each) => pattern.test(each)) ??
      (browser && (await (await import('./reach-in-page.ts')).nameInPage(browser, snapshot, use, pattern)));
    if (name !== undefined) return JSON.stringify(machine.secrets.scrub(name));
    return keys?.keys.some(activates) && staysDown(action)
      ? 'any control that gets the focus while Enter or Space is held down'
      : undefined;
  }

  return {
    // An action is judged on the screen that it meets, also after quick input.
    cut: (action) => computer.gate.catchUp().then(() => cut(action, machine)),
    async before({ action, signal }) {
      const control = await atStake(action);
      const wasAgreed = action.type === 'mouse_up' && control === agreed;
      if (action.type !== 'move') agreed = undefined;
      if (control === undefined || wasAgreed) return;
      const unnamed = await withoutPasswords(computer, {
        kind: 'approval',
        reason: `It may use ${control}, so --confirm asks first.`,
        actions: [aimOf(action).atPointer ? { ...action, ...(await machine.mouse.position()) } : action],
        typed: computer.typing.list(action),
      });
      const question = await withControls(computer, unnamed);
      const { decision, note } = await journal.asking(question, summarise(question), () =>
        seekConsent(computer, question, { signal, steering, alsoAsk: machine.session.options.alsoAsk }),
      );
      if (decision === 'withdrawn') throw new DeskhandError('overtaken', `Not executed: ${overtaken}`);
      if (decision === 'stale')
        throw new DeskhandError('stale_target', 'The screen changed while a person was being asked. Look again.');
      if (decision !== 'approved') {
        throw new DeskhandError(
          'blocked',
          `A person must agree to the use of ${control}, and ${decision === 'denied' ? `said no${note ? `: ${note}` : ''}` : 'nobody did'}.`,
        );
      }
      if (action.type === 'mouse_down') agreed = control;
    },
  };
}
