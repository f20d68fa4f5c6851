// What a library or a flow can have done beside the desktop, apart from actions. Arguments and results are plain JSON,
// so the local and the remote computer share this one table.
import { z } from 'zod';
import { actionSchema, explainIssues } from './actions.ts';
import { DeskhandError } from './errors.ts';
import { readContext } from './find/context.ts';
import { Finder } from './find/finder.ts';
import { readWindow } from './find/read.ts';
import { windowsNamed } from './find/select.ts';
import { matcherSchema, targetSchema } from './find/target.ts';
import { collectRefusals } from './guard/install.ts';
import { listLaunchers } from './launchers.ts';
import type { LocalComputer } from './local.ts';
import { passwordsOf } from './passwords.ts';
import { poll } from './poll.ts';
import { editSchema } from './programs/edit-schema.ts';
import { programSupport } from './programs/python.ts';
import { secretNamePattern } from './secrets.ts';
import { steeringSchema } from './steering.ts';
import { descendants } from './tree/node.ts';
import { renderSnapshot } from './tree/render.ts';
import { readStack } from './x/stack.ts';

function query<Takes extends z.ZodType, Result>(
  takes: Takes,
  run: (computer: LocalComputer, args: z.output<Takes>) => Promise<Result>,
) {
  return { takes, run };
}

const flag = z.boolean().optional();
const nothing = z.object({});
const path = z.object({ path: z.string() });
const windowId = z.object({ id: z.int() });
const program = z.object({ id: z.uuid() });
const activationLimitMs = 5000;

export const queries = {
  snapshot: query(
    z.object({ window: matcherSchema.optional(), refs: z.boolean().optional() }),
    async ({ machine }, { window, refs }) => {
      const snapshot = await (await machine.tree()).snapshot({
        read: (all) => windowsNamed(all, ({ title }) => title, window),
      });
      return renderSnapshot(
        { ...snapshot, windows: windowsNamed(snapshot.windows, ({ name }) => name, window) },
        { refs },
      );
    },
  ),

  text: query(z.object({ window: matcherSchema.optional() }), ({ machine }, { window }) => readWindow(machine, window)),

  launchers: query(nothing, ({ machine }) => listLaunchers(machine.session)),

  look: query(
    z.object({ target: targetSchema, offscreen: flag, tree: flag, painted: flag, thorough: flag }),
    async ({ machine, control: { epoch } }, { target, ...options }) => ({
      ...(await new Finder(machine).look(target, options)),
      epoch,
    }),
  ),

  context: query(
    z.object({
      points: z.array(z.object({ x: z.number(), y: z.number() })).max(2),
      atPointer: z.boolean().optional(),
      watch: z.string().optional(),
      scrolled: z.boolean().optional(),
    }),
    async ({ machine }, { points, atPointer, ...more }) => {
      const where = atPointer ? [await machine.mouse.position()] : points;
      return {
        ...(await readContext(machine, await machine.camera.frame(), { points: where, ...more })),
        at: where[0],
      };
    },
  ),

  /** What kind of control has the keyboard, also where `context` could give it no name. */
  focus: query(nothing, async ({ machine }) => {
    const { windows } = await (await machine.tree()).snapshot({ read: (all) => all.filter(({ active }) => active) });
    const window = windows.find(({ active }) => active);
    const node = window && [...descendants(window)].findLast(({ focused }) => focused);
    if (!node) return null;
    const { ref, role, editable, multiLine, value } = node;
    return { window: window.id, ref, role, editable, multiLine, hasLines: value?.includes('\n') };
  }),

  windows: query(
    z.object({ window: matcherSchema.optional() }),
    async ({ machine: { x, windows, secrets } }, { window }) =>
      windowsNamed((await readStack(x, windows)).windows, ({ title }) => title, window).map(
        ({ id, title, className, content, active, minimized, isDialog, modal, owner }) => ({
          id,
          title: secrets.scrub(title),
          app: className,
          box: content,
          active,
          minimized,
          isDialog: isDialog || modal || owner !== 0,
        }),
      ),
  ),

  activate: query(windowId, ({ gate, machine: { windows } }, { id }) =>
    gate.arrange(async () => {
      await windows.activate(id);
      // A window with a modal dialog passes the focus on to it, so being shown must do.
      await poll(() => windows.isShown(id), { timeoutMs: activationLimitMs });
    }),
  ),

  close: query(windowId, ({ gate, machine: { windows, session, x } }, { id }) =>
    gate.arrange(async () => {
      session.apps.expectExit(await x.pids(id));
      await windows.close(id);
    }),
  ),

  rest: query(
    z.object({ quietMs: z.number().min(0), limitMs: z.number().min(0).max(60_000) }),
    ({ machine }, { quietMs, limitMs }) => machine.settler.rest(quietMs, limitMs),
  ),

  apps: query(z.object({ output: z.boolean().optional() }), async ({ machine: { session, secrets } }, { output }) =>
    (await session.apps.list(output)).map((app) => ({ ...app, output: secrets.scrub(app.output) })),
  ),

  exec: query(
    z.object({
      argv: z.array(z.string()).min(1),
      env: z.record(z.string(), z.string()).optional(),
      cwd: z.string().optional(),
      timeoutMs: z.number().positive(),
    }),
    async ({ machine: { session, secrets } }, execution) => {
      const result = await session.exec(execution);
      return { ...result, stdout: secrets.scrub(result.stdout), output: secrets.scrub(result.output) };
    },
  ),

  readFile: query(path, async ({ machine }, args) => {
    const content = await machine.session.readFile(args.path);
    return 'entries' in content ? content : { base64: Buffer.from(content.data).toString('base64') };
  }),

  writeFile: query(path.extend({ base64: z.string(), mode: z.int().optional() }), ({ machine }, args) =>
    machine.session.writeFile(args.path, Buffer.from(args.base64, 'base64'), args.mode),
  ),

  makeFolder: query(path, ({ machine }, args) => machine.session.makeFolder(args.path)),

  edit: query(editSchema, ({ machine: { session } }, edit) => session.keeper.call('edit', edit, session.info.home)),

  programSupport: query(nothing, async () => programSupport()),

  startProgram: query(z.object({ kind: z.enum(['bash', 'python']) }), ({ programs }, { kind }) => programs.start(kind)),

  writeProgram: query(program.extend({ text: z.string() }), ({ programs }, { id, text }) => programs.write(id, text)),

  readProgram: query(program.extend({ waitMs: z.int().min(0).max(10_000) }), ({ programs }, { id, waitMs }) =>
    programs.read(id, waitMs),
  ),

  interruptProgram: query(program, ({ programs }, { id }) => programs.interrupt(id)),

  endProgram: query(program, ({ programs }, { id }) => programs.end(id)),

  /** Like --secret, for a desktop that is running. */
  declare: query(
    z.object({ name: z.string().regex(secretNamePattern), value: z.string(), scope: z.string().optional() }),
    async ({ machine }, { name, value, scope }) => machine.secrets.declare(name, value, scope),
  ),

  /** In characters and in UTF-16 units, as toolkits count either. A password field that holds it tells as much. */
  secretLength: query(z.object({ name: z.string() }), async ({ machine }, { name }) => {
    const value = machine.secrets.valueOf(name);
    return { characters: Array.from(value).length, units: value.length };
  }),

  /** Notes what a run types into a password field, so that no approval card shows it. */
  typedPassword: query(z.object({ id: z.string(), pieces: z.array(z.string()) }), async (computer, { id, pieces }) =>
    passwordsOf(computer).note(id, pieces),
  ),

  scrub: query(z.object({ text: z.string() }), async ({ machine }, { text }) => machine.secrets.scrub(text)),

  guards: query(nothing, async ({ machine, journal }) => ({
    guards: machine.session.setUp.guards,
    secrets: machine.secrets.names,
    matchedRules: [...journal.matchedRules],
    position: journal.position,
    isAsking: journal.isAsking,
  })),

  journal: query(
    z.object({ after: z.int(), waitMs: z.number().min(0).max(10_000).optional() }),
    async (computer, { after, waitMs }) => {
      const { journal } = computer;
      await journal.after(after, waitMs);
      await collectRefusals(computer);
      const { position, isAsking } = journal;
      return { events: await journal.after(after), position, isAsking };
    },
  ),

  /** Sets what the task and people have said, and gives what has been typed, marked by where it came from. */
  typed: query(
    z.object({
      said: z.object({ task: z.array(z.string()), person: z.array(z.string()) }),
      pending: z.array(actionSchema).optional(),
    }),
    async ({ typing }, { said, pending = [] }) => {
      typing.said = said;
      return typing.list(...pending);
    },
  ),

  /** Tells the guards what a person has done to the run that has claimed the desktop. */
  steer: query(steeringSchema, async ({ claimed, steering }, state) => (claimed ? steering.set(state) : undefined)),

  reset: query(nothing, (computer) => computer.reset()),
};

export type Queries = typeof queries;
export type QueryName = keyof Queries;
export type QueryArgs<Name extends QueryName> = z.input<Queries[Name]['takes']>;
export type QueryResult<Name extends QueryName> = Awaited<ReturnType<Queries[Name]['run']>>;

const allowedInTakeover = [
  'declare',
  'scrub',
  'guards',
  'journal',
  'typed',
  'steer',
  'programSupport',
  'interruptProgram',
  'endProgram',
];

/** Nothing is read or changed while a person holds control, and what was read as they took it is not handed out. */
export async function runQuery(computer: LocalComputer, name: string, args: unknown): Promise<unknown> {
  if (!Object.hasOwn(queries, name)) throw new DeskhandError('not_found', `There is no query named ${name}.`);
  const { takes, run } = queries[name as QueryName] as ReturnType<typeof query<z.ZodType, unknown>>;
  const parsed = takes.safeParse(args);
  if (!parsed.success) throw new DeskhandError('bad_request', `Invalid request: ${explainIssues(parsed.error)}.`);
  if (!allowedInTakeover.includes(name)) computer.control.assertAgent();
  const result = await run(computer, parsed.data);
  if (['snapshot', 'text', 'look', 'context', 'focus', 'windows'].includes(name)) computer.control.assertAgent();
  return result;
}
