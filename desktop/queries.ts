// One handler for each row of the table of queries.
import { DeskhandError, explainIssues } from '../base/errors.ts';
import { poll } from '../base/poll.ts';
import { passwordsOf } from '../protocol/passwords.ts';
import { queries, type QueryArgs, type QueryName, type QueryResult } from '../protocol/queries.ts';
import { listLaunchers } from './apps/launchers.ts';
import { browserState } from './browser/state.ts';
import { viewportOf } from './browser/viewport.ts';
import { readContext } from './find/context.ts';
import { Finder } from './find/finder.ts';
import { look } from './find/look.ts';
import { readWindow } from './find/read.ts';
import { reread } from './find/reread.ts';
import { windowsNamed } from './find/select.ts';
import { makeCode } from './guard/codes.ts';
import { collectRefusals } from './guard/install.ts';
import type { DesktopParts } from './parts.ts';
import { programSupport } from './programs/python.ts';
import { languageTag } from './system/region.ts';
import { descendants, stateOf } from './tree/node.ts';
import { renderSnapshot } from './tree/render.ts';
import { isTextCursor } from './x/cursor.ts';
import { popupsOf, readStack } from './x/stack.ts';

type Handler<Name extends QueryName> = (
  computer: DesktopParts,
  args: QueryArgs<Name>,
  signal?: AbortSignal,
) => QueryResult<Name> | Promise<QueryResult<Name>>;

const activationLimitMs = 5000;

const handlers: { [Name in QueryName]: Handler<Name> } = {
  async snapshot({ machine }, { window, refs, boxScale }) {
    const snapshot = await (await machine.tree()).snapshot({
      everything: refs !== false,
      read: (all) => windowsNamed(all, ({ title }) => title, window),
    });
    const windows = windowsNamed(snapshot.windows, ({ name }) => name, window);
    await new Finder(machine).reveal(
      windows.filter(({ tree }) => tree === 'none'),
      snapshot,
    );
    return renderSnapshot({ ...snapshot, windows }, { refs, boxScale });
  },
  suggest: async ({ machine }, { target }) => (await import('./find/advice.ts')).advise(machine, target),
  text: ({ machine }, { window }) => readWindow(machine, window),
  look: async ({ machine, control: { epoch }, gate: { inputs } }, { target, ...options }) => ({
    ...(await look(machine, target, options)),
    epoch,
    inputs,
  }),
  async peek({ machine, control: { epoch }, gate: { inputs } }, { refs }) {
    const { x, windows, session } = machine;
    const [nodes, activeWindow, popups] = await Promise.all([
      reread(machine, refs),
      windows.active(),
      popupsOf(x, windows),
    ]);
    const controls = nodes.map((node) => (node ? stateOf(node) : null));
    const open = popups.filter(({ isTooltip }) => !isTooltip).length;
    return { controls, activeWindow, popups: open, locale: languageTag(session.options), epoch, inputs };
  },
  async context({ machine, clipboard }, { points, atPointer, ...more }) {
    const where = atPointer ? [await machine.mouse.position()] : points;
    return readContext({ machine, clipboard }, await machine.camera.frame(), { points: where, ...more });
  },
  async focus({ machine }) {
    const { windows } = await (await machine.tree()).snapshot({ read: (all) => all.filter(({ active }) => active) });
    const window = windows.find(({ active }) => active);
    const node = window && [...descendants(window)].findLast(({ focused }) => focused);
    if (!node) return null;
    const { ref, role, editable, multiLine, value } = node;
    return { window: window.id, ref, role, editable, multiLine, hasLines: value?.includes('\n') };
  },
  isOverText: ({ machine }) => isTextCursor(machine.x),
  clearSelection: ({ copier }, { selection }) => copier.clear(selection),
  async takeSelection({ copier, machine }, { selection }) {
    const text = await copier.take(selection);
    return text === undefined ? null : machine.secrets.scrub(text);
  },
  restoreClipboard: ({ copier }) => copier.restoreClipboard(),
  async windows({ machine: { x, windows, secrets } }, { window }) {
    const named = windowsNamed((await readStack(x, windows)).windows, ({ title }) => title, window);
    return named.map(({ id, title, className: app, content: box, active, minimized, ...kind }) => {
      const isDialog = kind.isDialog || kind.modal || kind.owner !== 0;
      return { id, title: secrets.scrub(title), app, box, active, minimized, isDialog };
    });
  },
  activate: ({ gate, machine: { windows } }, { id }, signal) =>
    gate.arrange(async () => {
      await windows.activate(id);
      // A window with a modal dialog passes the focus on to it, so being shown must do.
      await poll(() => windows.isShown(id), { timeoutMs: activationLimitMs });
    }, signal),
  close: ({ gate, machine: { windows, session, x } }, { id }, signal) =>
    gate.arrange(async () => {
      session.apps.expectExit(await x.pids(id));
      await windows.close(id);
    }, signal),
  shift: ({ gate, machine }, { id, x, y }, signal) =>
    gate.arrange(async () => {
      const { windows } = machine;
      (await machine.tree()).noteNudged(id);
      const from = await windows.bounds(id);
      if (from) await windows.move(id, { x: from.x + x, y: from.y + y });
    }, signal),
  rest: ({ machine }, { quietMs, limitMs }, signal) => machine.settler.rest(quietMs, limitMs, signal),
  tabs: ({ machine }, args, signal) => browserState(machine.browser, args, signal),
  readPage: async ({ machine }, read, signal) =>
    (await import('./browser/reading.ts')).readPage(machine.browser.current, read, signal),
  element: async ({ machine }, args, signal) =>
    (await import('./browser/elements.ts')).inspect(machine.browser.current, args, signal),
  viewport: async ({ machine }, _args, signal) => viewportOf(machine.browser.current, await machine.tree(), signal),
  async evaluate({ gate, machine }, { code }, signal) {
    const { evaluate } = await import('./browser/evaluate.ts');
    return gate.arrange(() => evaluate(machine.browser.current, code, signal), signal);
  },
  async keepFrame({ roll }, { replaces, isAiming = false }) {
    if (replaces !== undefined) roll.drop([replaces]);
    return (await roll.keep(isAiming)) ?? null;
  },
  async developFrame({ roll }, { id }) {
    const picture = await roll.develop(id);
    return picture ? { width: picture.width, height: picture.height, base64: picture.png.toString('base64') } : null;
  },
  dropFrames: ({ roll }, { ids }) => roll.drop(ids),
  launchers: ({ machine }) => listLaunchers(machine.session),
  apps: async ({ machine: { session, secrets } }, { output }) =>
    (await session.apps.list(output)).map((app) => ({ ...app, output: secrets.scrub(app.output) })),
  async exec({ machine: { session, secrets } }, execution) {
    const result = await session.exec(execution);
    return { ...result, stdout: secrets.scrub(result.stdout), output: secrets.scrub(result.output) };
  },
  async readFile({ machine }, { path }) {
    const content = await machine.session.readFile(path);
    return 'entries' in content ? content : { base64: Buffer.from(content.data).toString('base64') };
  },
  writeFile: ({ machine }, { path, base64, mode }) =>
    machine.session.writeFile(path, Buffer.from(base64, 'base64'), mode),
  makeFolder: ({ machine }, { path }) => machine.session.makeFolder(path),
  edit: ({ machine: { session } }, edit) => session.keeper.call('edit', edit, session.info.home),
  programSupport,
  startProgram: ({ programs }, { kind }) => programs.start(kind),
  writeProgram: ({ programs }, { id, text }) => programs.write(id, text),
  readProgram: ({ programs }, { id, waitMs }) => programs.read(id, waitMs),
  interruptProgram: ({ programs }, { id }) => programs.interrupt(id),
  endProgram: ({ programs }, { id }) => programs.end(id),
  declare: ({ machine }, { name, value, scope }) => machine.secrets.declare(name, value, scope),
  secretLength({ machine }, { name }) {
    const value = machine.secrets.valueOf(name);
    return { characters: Array.from(value).length, units: value.length };
  },
  oneTimeCode: ({ machine }, { seed }, signal) => makeCode(machine.secrets, seed, signal),
  typedPassword: (computer, { id, pieces }) => passwordsOf(computer).note(id, pieces),
  scrub: ({ machine }, { text }) => machine.browser.privacy.scrub(text),
  guards: ({ machine: { session, secrets }, journal: { matchedRules, position, isAsking }, gate, control }) => ({
    guards: session.setUp.guards,
    desktop: { ...session.facts, time: new Date().toISOString(), inputMark: `${control.epoch}:${gate.inputs}` },
    secrets: secrets.declared,
    matchedRules: [...matchedRules],
    position,
    isAsking,
  }),
  async journal(computer, { after, waitMs }) {
    const { journal } = computer;
    await journal.after(after, waitMs);
    await collectRefusals(computer);
    const { position, isAsking } = journal;
    return { events: await journal.after(after), position, isAsking };
  },
  typed({ typing }, { said, pending = [] }) {
    typing.said = said;
    return typing.list(...pending);
  },
  steer: ({ claimed, steering }, state) => (claimed ? steering.set(state) : undefined),
  reset: (computer) => computer.reset(),
};

export async function runQuery<Name extends QueryName>(
  computer: DesktopParts,
  name: Name,
  args: unknown,
  signal?: AbortSignal,
): Promise<QueryResult<Name>> {
  if (!Object.hasOwn(queries, name)) throw new DeskhandError('not_found', `There is no query named ${name}.`);
  const { takes, inTakeover } = queries[name];
  const parsed = takes.safeParse(args);
  if (!parsed.success) throw new DeskhandError('bad_request', `Invalid request: ${explainIssues(parsed.error)}.`);
  signal?.throwIfAborted();
  if (inTakeover !== 'allowed') computer.control.assertAgent();
  if (inTakeover === 'readsScreen' && !('hasty' in parsed.data && parsed.data.hasty))
    await computer.gate.catchUp(signal);
  const result = await handlers[name](computer, parsed.data as QueryArgs<Name>, signal);
  if (inTakeover === 'readsScreen') computer.control.assertAgent();
  return result;
}
