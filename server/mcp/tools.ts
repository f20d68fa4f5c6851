// The tools, each declared once: `tools/list` and the checking of a call both come from here.
import type { Tool as Listed } from '@modelcontextprotocol/sdk/types.js';
import { z } from 'zod';
import { DeskhandError, errorInfo, explainIssues } from '../../base/errors.ts';
import { namePattern } from '../../flow/fields.ts';
import { type Action, limits, parseAction, regionSchema, traitsOf } from '../../protocol/actions.ts';
import { readSnapshot } from '../../protocol/snapshot.ts';
import { act, actSchema } from './act.ts';
import { runClientFlow, saveClientFlow } from './flows.ts';
import { plainAction, plainSchema } from './schema.ts';
import type { McpCall } from './session.ts';

export type McpTool = { listed: Listed; looks: boolean; run(args: unknown, call: McpCall): Promise<void> };

const maxZooms = 8;
/** Clients cut off or refuse a result of more than about 25,000 tokens. */
const maxSnapshotCharacters = 50_000;

function tool<Takes extends z.ZodType>(
  name: string,
  { description, takes, looks = false }: { description: string; takes: Takes; looks?: boolean },
  run: (args: z.output<Takes>, call: McpCall) => Promise<void>,
): McpTool {
  const inputSchema = { ...plainSchema(takes), type: 'object' as const };
  return {
    listed: { name, description, inputSchema, annotations: { readOnlyHint: looks } },
    looks,
    async run(args, call) {
      const parsed = takes.safeParse(args);
      if (!parsed.success) throw new DeskhandError('bad_request', `Invalid arguments: ${explainIssues(parsed.error)}.`);
      await run(parsed.data, call);
    },
  };
}

/** Whether a selector matches can tell a page's text letter by letter, also that of a password field. */
function withoutSelector(action: Action): Action {
  if (!('element' in action) || action.element.css === undefined) return action;
  throw new DeskhandError('forbidden', 'A selector is not taken here. Name the field by its label.');
}

async function runBatch(given: unknown[], { session, reply, signal }: McpCall): Promise<void> {
  const { space } = session;
  // As at the gate, an invalid action fails in its turn, after those before it have run.
  const actions: Action[] = [];
  let invalid: unknown;
  try {
    for (const each of given) actions.push(space.actionToScreen(withoutSelector(parseAction(each, space.pictureSize))));
  } catch (error) {
    invalid = error;
  }
  if (actions.filter(({ type }) => type === 'screenshot').length > maxZooms)
    throw new DeskhandError('too_large', `A batch holds at most ${maxZooms} screenshots. Send it in parts.`);
  session.mayHoldKeys ||= actions.some((action) => traitsOf(action).leavesDown);
  const { computer } = await session.desktop(signal);
  const { results, screen } = await computer.act({ actions }, { signal, patient: !invalid });
  for (const { cursor, screenshot } of results) {
    const point = cursor && space.pointToModel(cursor);
    if (point) reply.lines.push(`The pointer is at (${point.x}, ${point.y}).`);
    if (screenshot) reply.pictures.push(screenshot);
  }
  const done = results.filter(({ status }) => status === 'ok').length;
  const { error = invalid ? errorInfo(invalid) : undefined, sent } = results[done] ?? {};
  reply.withScreen = error !== undefined || actions.at(-1)?.type !== 'screenshot';
  if (!error) {
    const states = { changed: 'has changed', unchanged: 'has not changed', busy: 'is still changing' };
    reply.lines.push(`Done. The screen ${states[screen]}.`);
    return;
  }
  if (invalid) await computer.release();
  const typed = sent ? `, after typing ${sent} characters` : '';
  reply.lines.push(`Action ${done + 1} of ${given.length} failed${typed}. Those before it ran, and none after it.`);
  throw new DeskhandError(error.code, error.message);
}

const vars = z.record(z.string().regex(namePattern), z.string()).optional();

const batchTool = tool(
  'actions',
  {
    description:
      "Sends mouse and keyboard actions in order, and returns the screen once it has settled. It stops at the first failure. x and y are pixels of the screenshot. Scroll is in wheel notches; positive is right and down. type takes literal text, or the name of a secret. open starts an app and waits for its window. goto shows a web address in the desktop's browser, tab opens, shows or closes a tab, and upload gives files from ~/files to the file field with a label.",
    takes: z.strictObject({ actions: z.array(z.unknown()).min(1).max(limits.actionsPerBatch) }),
  },
  ({ actions }, call) => runBatch(actions, call),
);
batchTool.listed.inputSchema.properties = { actions: { type: 'array', items: plainAction() } };

export const tools: McpTool[] = [
  tool(
    'screenshot',
    {
      description: 'Shows the screen, or enlarges a region of it. All coordinates are pixels of the whole screenshot.',
      takes: z.strictObject({ region: regionSchema.optional() }),
      looks: true,
    },
    async ({ region }, { session: { computer, space }, reply }) => {
      const action = space.actionToScreen({ type: 'screenshot', region });
      const [{ screenshot, error } = {}] = (await computer.act({ actions: [action] })).results;
      if (error) throw new DeskhandError(error.code, error.message);
      if (screenshot) reply.pictures.push(screenshot);
      const { width, height } = space.pictureSize;
      reply.lines.push(`${region ? 'This is a region, enlarged. ' : ''}The screen is ${width}x${height}.`);
    },
  ),
  batchTool,
  tool(
    'snapshot',
    {
      description:
        "Lists the windows and their controls as text, with each one's role, name, state and ref. It costs less than a screenshot. An app marked [no tree] shows only in screenshots.",
      takes: z.strictObject({
        window: z.string().min(1).optional().describe('Only the window with this title'),
        boxes: z.boolean().optional().describe('Add [box=x,y,width,height] to each line'),
      }),
      looks: true,
    },
    async (args, { session: { computer, space, refs }, reply }) => {
      const tree = await readSnapshot(computer, { ...args, scale: space.pictureSize.width / computer.size.width });
      refs.note(tree);
      const isLong = tree.length > maxSnapshotCharacters;
      const shown = isLong ? tree.slice(0, tree.lastIndexOf('\n', maxSnapshotCharacters)) : tree.trimEnd();
      reply.lines.push(shown || 'No window is open. Start an app with the open action.');
      if (isLong) reply.lines.push('The rest is cut off. Name a window, or use a screenshot.');
    },
  ),
  tool(
    'act',
    {
      description:
        "Runs steps, or one action on a target. Each waits until its target can be used, scrolls to it and acts. It returns what was read, and the screen. A target is a ref, a role and name, a label, or text. fill replaces a field's content. menu follows path. activate and close take target.window.",
      takes: actSchema,
    },
    act,
  ),
  tool(
    'save_flow',
    {
      description:
        'Saves what you have done since the start, the last reset or the last save as a YAML flow in flows/, which `deskhand test` replays with no model. It lists what needs review, and never replaces a file.',
      takes: z.strictObject({
        name: z.string().trim().min(1).max(200).describe('What the flow does. The file is named after it'),
        expect: z
          .string()
          .max(100_000)
          .optional()
          .describe(
            'Checks to end with, which must hold now. YAML lines such as `- expect: { text: Saved }`, `- expect: { label: Total, value: "42" }` or `- expect: { file: ~/a.txt, contains: Hello }`',
          ),
        vars: vars.describe('Values that you typed and that should become variables, by name'),
      }),
    },
    saveClientFlow,
  ),
  tool(
    'run_flow',
    {
      description:
        'Runs a flow on the desktop as it is, and returns the screen. Most flows expect a reset first, or newDesktop. It does its task again in real systems.',
      takes: z.strictObject({
        path: z.string().min(1).max(1000).describe("From the project's folder, such as flows/login.yaml"),
        vars: vars.describe("Values for the flow's variables"),
        newDesktop: z
          .boolean()
          .optional()
          .describe('Prove it on a new desktop with the same guards and ~/files, and leave this one as it is'),
      }),
    },
    runClientFlow,
  ),
  tool(
    'reset',
    {
      description:
        "Closes every app, wipes the desktop's home (but not ~/files) and forgets what you have done. Use it after exploring, to record a clean flow.",
      takes: z.strictObject({}),
    },
    async (_args, { session, reply }) => {
      const claim = await session.computer.claim();
      await session.computer.query('reset', {}).finally(() => claim[Symbol.asyncDispose]());
      session.input.forget();
      session.refs.forget();
      reply.lines.push('The desktop is fresh, and so is the recording.');
    },
  ),
];
