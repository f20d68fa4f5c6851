// Control and approvals. Anyone may ask how things stand; only a person decides.
import { z } from 'zod';
import type { Approvals, PendingQuestion } from '../../desktop/approvals.ts';
import type { Control } from '../../desktop/control.ts';
import { pictureSchema } from '../../protocol/computer.ts';
import { questionSchema } from '../../protocol/questions.ts';
import { humanInControl } from '../../protocol/takeover.ts';
import { route, type Services } from '../route.ts';
import type { Role } from '../tokens.ts';

const holder = z.enum(['agent', 'human']).describe('Who has control: models and programs, or a person');
const controlSchema = z.object({
  holder,
  epoch: z.int().describe('A number that changes each time a person hands control back'),
});
const note = z.string().trim().max(10_000).optional();
const approvalSchema = questionSchema.extend({
  id: z.string().describe("The question's id"),
  summary: z.string().describe('What the person would agree to, in words'),
  expiresAt: z.string().describe('When no answer will count as a no, in ISO 8601'),
  inReplay: z.boolean().optional().describe('True if the question comes from the separate desktop of a replay'),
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
    summary: 'Find out who has control of the desktop',
    gives: controlSchema,
    handle: ({ computer }) => controlState(computer.control),
  }),
  route({
    method: 'put',
    path: '/v1/control',
    summary: 'Take control, or hand it back',
    consoleOnly: true,
    takes: z.strictObject({
      holder,
      note: note.describe('When handing back: a note for the model'),
      viewer: z
        .string()
        .min(1)
        .max(100)
        .optional()
        .describe('When taking control: an id of your choice. Only `/v1/vnc?viewer=ID` may then send input'),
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
    summary: 'List the questions that wait for a person',
    gives: z.object({
      approvals: z
        .array(approvalSchema)
        .describe('The questions, each as `GET /v1/approvals/:id` gives it, but with no screenshot'),
    }),
    handle: ({ role, ...services }) => ({
      approvals: questionsOf(services).filter(isShownTo(role)).map(withoutPicture),
    }),
  }),
  route({
    method: 'get',
    path: '/v1/approvals/:id',
    summary: 'Get one question',
    gives: approvalSchema.extend({
      screenshot: pictureSchema.optional().describe('The screen when the question was asked, with the target marked'),
    }),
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
      decision: z.enum(['approved', 'denied']).describe("The person's answer"),
      note: note.describe('The answer to a call for help, or a remark'),
      always: z.boolean().optional().describe('For a held request: allow its method, path and query from now on'),
    }),
    handle: ({ body, params: { id = '' }, ...services }) =>
      listWith(id, services).answer(id, { ...body, note: body.note || undefined }),
  }),
];
