// What a person can be asked, and how they can answer.
import { z } from 'zod';
import { type Action, actionSchema, describeAction, limits } from './actions.ts';

const typedSchema = z.object({
  text: z.string(),
  source: z.enum(['task', 'person', 'unknown']).describe('`unknown` came from neither the task nor a person'),
});

const stopSchema = z.object({
  flow: z.string(),
  /** Such as `book.yaml:12 (pass 3)`. */
  place: z.string(),
  /** The step that has failed or comes next. There is none at the end of a list. */
  title: z.string().optional(),
  error: z.string().optional(),
  /** What is wrong with the file as it is now. The flow still has the last that it could read. */
  problems: z.array(z.string()),
  notes: z.array(z.string()),
  /** Of the step's file. A line `isStep` if the flow can be moved to it. */
  lines: z.array(z.object({ number: z.int(), text: z.string(), isStep: z.boolean() })),
  line: z.int(),
  variables: z.array(z.object({ name: z.string(), value: z.string() })),
  /** It has failed outside any step, so nothing can be tried again. */
  isOver: z.boolean(),
});

/** How a flow leaves a stop. `jump` moves it to the step at `line`, and runs nothing. */
export const moveSchema = z.object({
  to: z.enum(['step', 'continue', 'skip', 'jump', 'stop']),
  line: z.int().optional(),
});

export const questionSchema = z.object({
  kind: z.enum(['approval', 'help']).describe('Whether the person is asked to approve something, or to help'),
  reason: z.string().describe('Why the person is asked'),
  actions: z.array(actionSchema).max(limits.actionsPerBatch).describe('The actions that wait for the answer'),
  controls: z.array(z.string()).max(2).optional().describe('What the first action aims at, in words'),
  request: z
    .object({ method: z.string(), url: z.string(), fields: z.array(z.object({ name: z.string(), value: z.string() })) })
    .optional()
    .describe('A request that --hold has stopped'),
  failedStep: z
    .object({ title: z.string(), place: z.string(), error: z.string(), task: z.string() })
    .optional()
    .describe('The step that waits for a person, with `test --assist`. Approving tries the step again'),
  stop: stopSchema
    .optional()
    .describe(
      'Where a flow has stopped, with `test --debug`. Approving goes on, and denying ends the flow. The question has no time limit',
    ),
  typed: z.array(typedSchema).describe('What the agent has typed so far'),
});

export const answerSchema = z.object({
  decision: z.enum(['approved', 'denied', 'unanswered']),
  note: z.string().optional(),
  always: z.boolean().optional(),
  /** The steps that a person has recorded for a `failedStep`. */
  recorded: z.array(z.unknown()).optional(),
  /** The answer to a `stop`. Without it, a yes goes on and a no ends the flow. */
  move: moveSchema.optional(),
});

export type TypedText = z.infer<typeof typedSchema>;

export type Stop = z.infer<typeof stopSchema>;

export type Move = z.infer<typeof moveSchema>;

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
