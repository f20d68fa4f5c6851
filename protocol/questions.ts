// What a person can be asked, and how they can answer.
import { z } from 'zod';
import { type Action, actionSchema, describeAction, limits } from './actions.ts';

const typedSchema = z.object({
  text: z.string(),
  source: z.enum(['task', 'person', 'unknown']).describe('`unknown` came from neither the task nor a person'),
});

export const questionSchema = z.object({
  kind: z.enum(['approval', 'help']),
  reason: z.string(),
  actions: z.array(actionSchema).max(limits.actionsPerBatch),
  controls: z.array(z.string()).max(2).optional().describe('What the first action aims at, in words'),
  request: z
    .object({ method: z.string(), url: z.string(), fields: z.array(z.object({ name: z.string(), value: z.string() })) })
    .optional()
    .describe('A request that --hold has stopped'),
  failedStep: z
    .object({ title: z.string(), place: z.string(), error: z.string(), task: z.string() })
    .optional()
    .describe('A step of a flow that waits for a person to do it, with --assist'),
  typed: z.array(typedSchema).describe('What the agent has typed so far'),
});

export const answerSchema = z.object({
  decision: z.enum(['approved', 'denied', 'unanswered']),
  note: z.string().optional(),
  always: z.boolean().optional(),
  /** The steps that a person has recorded for a `failedStep`. */
  recorded: z.array(z.unknown()).optional(),
});

export type TypedText = z.infer<typeof typedSchema>;

export type Question = z.infer<typeof questionSchema>;

export type Answer = z.infer<typeof answerSchema>;

/**
 * `stale` is a yes that came after the screen had changed. `withdrawn` is a question that a person's message to the run
 * has overtaken. In both cases the action must not run.
 */
export type Consent = Omit<Answer, 'decision'> & { decision: Answer['decision'] | 'stale' | 'withdrawn' };

/** Another way to reach a person, such as the terminal. It gives nothing if nobody is there. */
export type Asker = (question: Question, signal: AbortSignal) => Promise<Answer | undefined>;

/** A person who agrees to text must see all of it. */
export function summarise({ actions, controls, request }: Pick<Question, 'actions' | 'controls' | 'request'>): string {
  if (request) return `send ${request.method} ${request.url}`;
  const inFull = (action: Action, index: number): string =>
    action.type === 'type' && action.text
      ? `type ${JSON.stringify(action.text)}`
      : describeAction(action, index === 0 ? controls : []);
  return actions.map(inFull).join(', then ') || 'carry on';
}
