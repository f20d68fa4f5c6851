// The rules of Gemini's Interactions API with the desktop and browser environments, for stored and for replayed history.
import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import type { Picture } from '../../protocol/computer.ts';
import { type FunctionCall, geminiError, geminiInteraction } from './gemini-replies.ts';
import type { Piece } from './pieces.ts';
import { afterReplay, pieceOf, PromptCache } from './prompt.ts';
import { checkPlainSchema, decodeImage, demand, noPicture, type Protocol, shaped, sizeChanges } from './protocol.ts';
import type { SeenResult } from './script.ts';

const models = ['4-hydrogen', '4-neon', '4-carbon', '4-argon', '3.8-flash', '3.5-flash-lite'].map(
  (name) => `gemini-${name}`,
);
const predefined = [
  'click',
  'double_click',
  'triple_click',
  'middle_click',
  'right_click',
  'move',
  'mouse_down',
  'mouse_up',
  'type',
  'drag_and_drop',
  'scroll',
  'press_key',
  'key_down',
  'key_up',
  'hotkey',
  'wait',
  'take_screenshot',
];
const predefinedIn = { desktop: predefined, browser: [...predefined, 'navigate', 'go_back', 'go_forward'] };
const policies = [
  'financial_transactions',
  'sensitive_data_modification',
  'communication_tool',
  'account_creation',
  'data_modification',
  'user_consent_management',
  'legal_terms_and_agreements',
];

const content = z.array(
  z.discriminatedUnion('type', [
    z.strictObject({ type: z.literal('text'), text: z.string().min(1) }),
    z.strictObject({
      type: z.literal('image'),
      data: z.string(),
      mime_type: z.string(),
      resolution: z.enum(['low', 'medium', 'high', 'ultra_high']).optional(),
    }),
  ]),
);
const functionResult = z.strictObject({
  type: z.literal('function_result'),
  call_id: z.string(),
  name: z.string(),
  result: content,
  is_error: z.boolean().optional(),
});
const userInput = z.strictObject({ type: z.literal('user_input'), content: content.min(1) });
const requestSchema = z.strictObject({
  model: z.string(),
  input: z.array(z.discriminatedUnion('type', [userInput, functionResult])).min(1),
  tools: z.array(
    z.discriminatedUnion('type', [
      z.strictObject({
        type: z.literal('computer_use'),
        environment: z.enum(['desktop', 'browser']),
        excluded_predefined_functions: z.array(z.enum(predefinedIn.browser)).optional(),
        enable_prompt_injection_detection: z.boolean().optional(),
        disabled_safety_policies: z.array(z.enum(policies)).optional(),
      }),
      z.strictObject({
        type: z.literal('function'),
        name: z.string(),
        description: z.string().optional(),
        parameters: z.looseObject({ type: z.literal('object') }),
      }),
    ]),
  ),
  system_instruction: z.string().optional(),
  generation_config: z
    .strictObject({
      thinking_level: z.enum(['minimal', 'low', 'medium', 'high', 'xhigh']).optional(),
      thinking_summaries: z.enum(['auto', 'none']).optional(),
    })
    .optional(),
  previous_interaction_id: z.string().optional(),
  store: z.boolean().optional(),
  stream: z.literal(false).optional(),
});
const reportSchema = z.looseObject({
  url: z.string().optional(),
  output: z.string().optional(),
  error: z.string().optional(),
  skipped: z.boolean().optional(),
  notes: z.array(z.string()).optional(),
  safety_acknowledgement: z.boolean().optional(),
});

type Request = z.infer<typeof requestSchema>;
type Stored = { isStored: boolean; prefix: unknown; calls: FunctionCall[]; picture: Picture; history: Piece[] };

const tokensByResolution = { low: 280, medium: 560, high: 1120, ultra_high: 2240 };
const stepsSchema = z.looseObject({
  input: z.array(z.looseObject({})),
  previous_interaction_id: z.string().optional(),
});

/** The state that a request goes on from, and its new steps. */
function resume(body: Record<string, unknown>, stored: Map<string, Stored>): { before?: Stored; fresh: unknown[] } {
  const { input, previous_interaction_id: id, store } = shaped(stepsSchema, body);
  if (id !== undefined) {
    const before = stored.get(id);
    demand(store !== false, 'previous_interaction_id cannot be used when store is false.');
    demand(before?.isStored, 'Previous interaction not found.', 404, 'not_found');
    return { before, fresh: input };
  }
  const thought = input.findLast(({ type }) => type === 'thought');
  if (!thought) {
    demand(!input.some(({ type }) => type === 'function_call'), 'Function call is missing a thought_signature.');
    return { fresh: input };
  }
  const before = stored.get(String(thought.signature).replace('signature_', ''));
  demand(before, 'Corrupted thought signature.');
  return { before, fresh: afterReplay(input, before.history, 'The history behind a thought signature changed') };
}

function textsIn(step: Request['input'][number]): string[] {
  if (step.type === 'function_result') return reportIn(step).notes ?? [];
  return step.content.flatMap((item) => (item.type === 'text' ? [item.text] : []));
}

function imageTokensIn(step: Request['input'][number]): number[] {
  const items = step.type === 'user_input' ? step.content : step.result;
  return items.flatMap((item) => (item.type === 'image' ? [tokensByResolution[item.resolution ?? 'high']] : []));
}

function checkSettings({ model, tools, generation_config }: Request): void {
  const [computer, ...extra] = tools.filter((tool) => tool.type === 'computer_use');
  demand(tools.length > 0 && extra.length === 0, 'The computer_use tool must be declared once.');
  for (const { name, parameters } of tools.filter((tool) => tool.type === 'function')) {
    checkPlainSchema(parameters, name);
    const isFree =
      !computer ||
      !predefinedIn[computer.environment].includes(name) ||
      computer.excluded_predefined_functions?.includes(name);
    demand(isFree, `The function ${name} reuses a predefined name.`);
  }
  const level = generation_config?.thinking_level;
  demand(level !== 'minimal' || model === 'gemini-3.5-flash-lite', `${model} has no thinking level minimal.`);
  demand(level !== 'xhigh' || /hydrogen|neon/.test(model), `${model} has no thinking level xhigh.`);
}

function reportIn({ result }: z.infer<typeof functionResult>): z.infer<typeof reportSchema> {
  const second = result.find((item) => item.type === 'text');
  demand(second?.type === 'text' && /^\{.*\}$/s.test(second.text), 'A result needs a text item with a JSON object.');
  return shaped(reportSchema, JSON.parse(second.text));
}

function readResults({ input, tools }: Request, calls: FunctionCall[]): SeenResult[] {
  demand(
    input.filter(({ type }) => type === 'function_result').length === calls.length,
    'Please ensure that the number of function response parts is equal to the number of function call parts of the function call turn.',
  );
  return calls.map((call, index) => {
    const step = input[index];
    demand(
      step?.type === 'function_result' && step.call_id === call.id && step.name === call.name,
      `Step ${index} must be the result of ${call.name} (${call.id}).`,
    );
    const [first] = step.result;
    demand(
      (first?.type === 'image' && first.mime_type === 'image/png') || tools.every(({ type }) => type === 'function'),
      'Computer Use Model requires function response to contain an image of mime_type image/png in the data.inline_data field.',
    );
    const { url, output, error, skipped, safety_acknowledgement: acknowledged } = reportIn(step);
    demand((error !== undefined) === (step.is_error === true), 'is_error and the error field must agree.');
    const inBrowser = tools.some((tool) => tool.type === 'computer_use' && tool.environment === 'browser');
    demand(
      url || !inBrowser,
      "Computer Use Model requires function response to contain the URL of the web page in field 'url' or 'current_url'.",
    );
    const status = error === undefined ? 'ok' : skipped ? 'skipped' : 'failed';
    const seen = { status, text: error ?? output ?? '', ...(inBrowser && { url }) } as const;
    if (call.arguments.safety_decision === undefined) {
      demand(acknowledged === undefined, `Nobody asked for an acknowledgement of ${call.name}.`);
      return seen;
    }
    demand(
      acknowledged === true || (acknowledged === false && status !== 'ok'),
      `The safety decision from function call ${call.name} must be acknowledged in the corresponding function response.`,
    );
    return { ...seen, acknowledged };
  });
}

export function geminiProtocol(): Protocol {
  const stored = new Map<string, Stored>();
  const cache = new PromptCache(4096);

  return {
    basePath: '',
    path: /^\/v1(beta)?\/interactions$/,
    contentType: 'application/json',
    maxBodyBytes: 20 * 2 ** 20,
    models,
    contextTokens: 1_048_576,
    overflow: { status: 400, message: 'The input token count exceeds the maximum number of tokens allowed.' },
    keyOf: (headers) => headers['x-goog-api-key'],
    errorBody: (error) => ({ error: geminiError(error) }),

    async accept(body) {
      const { before, fresh } = resume(body, stored);
      const request = shaped(requestSchema, { ...body, input: fresh });
      const { model, input, tools, system_instruction, generation_config, store = true } = request;
      checkSettings(request);
      const prefix = { system_instruction, tools };
      demand(!before || isDeepStrictEqual(before.prefix, prefix), 'The system instruction or the tools changed.');
      const results = readResults(request, before?.calls ?? []);

      // What follows a result's report is the function's own picture, and not the screen.
      const found = input.flatMap((step) =>
        (step.type === 'user_input' ? step.content : step.result).flatMap((item, index) =>
          item.type === 'image' ? [{ ...item, isScreen: step.type === 'user_input' || index === 0 }] : [],
        ),
      );
      const images = await Promise.all(found.map(({ data, mime_type }) => decodeImage(data, mime_type)));
      const screens = images.filter((_, index) => found[index]?.isScreen);
      const added = input.map((step, index) => pieceOf(fresh[index], imageTokensIn(step), textsIn(step).join('\n')));
      const history = [...(before?.history ?? []), ...added];
      const pieces = [pieceOf(prefix), ...history];
      const picture = screens.at(-1) ?? before?.picture ?? noPicture;
      return {
        pieces,
        count: () => cache.count(pieces),
        violations: sizeChanges([before?.picture ?? noPicture, ...screens]),
        seen: {
          system: system_instruction ?? '',
          functions: tools.flatMap((tool) => (tool.type === 'function' ? [tool.name] : [])),
          text: input.flatMap(textsIn).join('\n'),
          results,
          picture,
          images,
        },
        respond(reply) {
          const id = `interaction_${stored.size + 1}`;
          const summarise = generation_config?.thinking_summaries === 'auto';
          const { interaction, calls } = geminiInteraction(reply, { id, model, summarise, size: picture });
          const output = interaction.steps.map((step) => pieceOf(step));
          stored.set(id, { isStored: store, prefix, calls, picture, history: [...history, ...output] });
          return JSON.stringify(store ? interaction : { ...interaction, id: undefined });
        },
      };
    },
  };
}
