// Control and approvals. Anyone may ask how things stand; only a person decides.
import { z } from 'zod';
import type { Approvals, PendingQuestion } from '../../desktop/approvals.ts';
import type { Control } from '../../desktop/control.ts';
import { pictureSchema } from '../../protocol/computer.ts';
import { questionSchema } from '../../protocol/questions.ts';
import { humanInControl } from '../../protocol/takeover.ts';
import { route, type Services } from '../route.ts';
import type { Role } from '../tokens.ts';

const holder = z.enum(['agent', 'human']);
const controlSchema = z.object({ holder, epoch: z.int() });
const note = z.string().trim().max(10_000).optional();
const approvalSchema = questionSchema.extend({
  id: z.string(),
  summary: z.string(),
  expiresAt: z.string(),
  inReplay: z.boolean().optional().describe('It is asked on the new desktop of a replay'),
});

type Asking = Pick<Services, 'computer' | 'replays'>;

const controlState = (control: Control): z.infer<typeof controlSchema> => ({
  holder: control.holder,
  epoch: control.epoch,
});

export function withoutPicture({ screenshot: _picture, ...rest }: PendingQuestion): z.infer<typeof approvalSchema> {
  return rest;
}

export function questionsOf({ computer, replays }: Asking): PendingQuestion[] {
  const elsewhere = replays.approvals?.list().map((pending) => ({ ...pending, inReplay: true })) ?? [];
  return [...computer.approvals.list(), ...elsewhere];
}

function listWith(id: string, { computer, replays: { approvals } }: Asking): Approvals {
  return approvals?.list().some((pending) => pending.id === id) ? approvals : computer.approvals;
}

/** A question with no picture is about a request that a person made during a takeover. */
const isShownTo =
  (role: Role) =>
  (pending: PendingQuestion): boolean =>
    role === 'console' || pending.screenshot !== undefined;

export const peopleRoutes = [
  route({
    method: 'get',
    path: '/v1/control',
    summary: 'Who holds the desktop',
    gives: controlSchema,
    handle: ({ computer }) => controlState(computer.control),
  }),
  route({
    method: 'put',
    path: '/v1/control',
    summary: 'Take over, or hand back',
    consoleOnly: true,
    takes: z.strictObject({
      holder,
      note: note.describe('For the model, when handing back'),
      viewer: z
        .string()
        .min(1)
        .max(100)
        .optional()
        .describe('When taking over: only /v1/vnc?viewer=THIS may send input'),
    }),
    gives: controlSchema,
    async handle({ computer: { control }, body }) {
      await (body.holder === 'human' ? control.take(body.viewer) : control.handBack(body.note));
      return controlState(control);
    },
  }),
  route({
    method: 'get',
    path: '/v1/approvals',
    summary: 'What waits for a person',
    gives: z.object({ approvals: z.array(approvalSchema) }),
    handle: ({ role, ...services }) => ({
      approvals: questionsOf(services).filter(isShownTo(role)).map(withoutPicture),
    }),
  }),
  route({
    method: 'get',
    path: '/v1/approvals/:id',
    summary: 'One question, with the screen as it was and the target marked',
    gives: approvalSchema.extend({ screenshot: pictureSchema.optional() }),
    handle({ role, params: { id = '' }, ...services }) {
      const pending = listWith(id, services).get(id);
      if (!isShownTo(role)(pending)) throw humanInControl();
      return { ...pending, screenshot: pending.screenshot && pictureSchema.encode(pending.screenshot) };
    },
  }),
  route({
    method: 'post',
    path: '/v1/approvals/:id',
    summary: 'Answer a question',
    consoleOnly: true,
    takes: z.strictObject({
      decision: z.enum(['approved', 'denied']),
      note: note.describe('The answer to a call for help, or a remark'),
      always: z.boolean().optional().describe('For a held request: allow its method, path and query from now on'),
    }),
    handle: ({ body, params: { id = '' }, ...services }) =>
      listWith(id, services).answer(id, { ...body, note: body.note || undefined }),
  }),
];
