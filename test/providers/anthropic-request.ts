// The shape of a request to Anthropic's Messages API. Legacy tools, and betas but for compaction, are refused outright.
import { z } from 'zod';
import { browserConfigs, browserState } from './anthropic-browser.ts';

export const members = z.enum([
  'screenshot',
  'zoom',
  'left_click',
  'right_click',
  'middle_click',
  'double_click',
  'triple_click',
  'left_click_drag',
  'mouse_move',
  'left_mouse_down',
  'left_mouse_up',
  'cursor_position',
  'scroll',
  'type',
  'key',
  'hold_key',
  'wait',
]);
export const models = [
  'opus-5-6',
  'sonnet-5-6',
  'fable-5-2',
  'mythos-5-2',
  'opus-5-5',
  'sonnet-5-5',
  'haiku-5-5',
  'fable-5-1',
  'mythos-5-1',
  'fable-5',
  'mythos-5',
  'opus-5',
  'sonnet-5',
  'opus-4-8',
].map((name) => `claude-${name}`);

const marker = z.strictObject({ type: z.literal('ephemeral'), ttl: z.enum(['5m', '1h']).optional() });
const cacheable = { cache_control: marker.nullish() };
const text = z.strictObject({
  type: z.literal('text'),
  text: z.string().regex(/\S/, 'text blocks must be non-empty'),
  citations: z.null().optional(),
  ...cacheable,
});
const image = z.strictObject({
  type: z.literal('image'),
  source: z.strictObject({ type: z.literal('base64'), media_type: z.string(), data: z.string().max(10 * 2 ** 20) }),
  transformations: z.strictObject({ oversized_image: z.enum(['downsize', 'error']) }).optional(),
  ...cacheable,
});
export const toolUse = z.strictObject({
  type: z.literal('tool_use'),
  id: z.string(),
  name: z.string(),
  input: z.record(z.string(), z.unknown()),
  toolset_name: z.string().nullish(),
  caller: z.strictObject({ type: z.literal('direct') }).optional(),
  ...cacheable,
});
export const toolResult = z.strictObject({
  type: z.literal('tool_result'),
  tool_use_id: z.string(),
  toolset_name: z.string().nullish(),
  is_error: z.boolean().optional(),
  content: z.array(z.discriminatedUnion('type', [text, image, browserState.extend(cacheable)])),
  ...cacheable,
});
const thinking = z.strictObject({ type: z.literal('thinking'), thinking: z.string(), signature: z.string() });
const redacted = z.strictObject({ type: z.literal('redacted_thinking'), data: z.string() });
const compaction = z.strictObject({
  type: z.literal('compaction'),
  content: z.string(),
  encrypted_content: z.string().nullish(),
  signature: z.string(),
  ...cacheable,
});
const message = z.discriminatedUnion('role', [
  z.strictObject({
    role: z.literal('user'),
    content: z.array(z.discriminatedUnion('type', [text, image, toolResult])).min(1),
  }),
  z.strictObject({
    role: z.literal('assistant'),
    content: z.array(z.discriminatedUnion('type', [text, toolUse, thinking, redacted, compaction])).min(1),
  }),
]);
const toolset = z.strictObject({
  type: z.literal('computer_toolset_20260801'),
  configs: z.partialRecord(members, z.strictObject({ enabled: z.boolean() })).optional(),
  ...cacheable,
});
const customTool = z.strictObject({
  type: z.literal('custom').optional(),
  name: z.string().regex(/^(?!computer$)[\w-]{1,64}$/, 'must be a plain name other than computer'),
  description: z.string().optional(),
  input_schema: z.looseObject({ type: z.literal('object') }),
  ...cacheable,
});
const bash = z.strictObject({ type: z.literal('bash_20250124'), name: z.literal('bash'), ...cacheable });
const editor = z.strictObject({
  type: z.literal('text_editor_20250728'),
  name: z.literal('str_replace_based_edit_tool'),
  ...cacheable,
});
export const requestSchema = z.strictObject({
  model: z.string(),
  max_tokens: z.int().min(1).max(128_000),
  stream: z.literal(true),
  system: z.array(text).optional(),
  messages: z.array(message).min(1),
  tools: z.array(
    z.discriminatedUnion('type', [
      toolset,
      z.strictObject({ type: z.literal('browser_toolset_20260801'), configs: browserConfigs, ...cacheable }),
      customTool,
      bash,
      editor,
    ]),
  ),
  tool_choice: z
    .strictObject({ type: z.literal('auto'), disable_parallel_tool_use: z.boolean().optional() })
    .optional(),
  thinking: z
    .strictObject({ type: z.literal('adaptive'), display: z.enum(['summarized', 'omitted']).optional() })
    .optional(),
  compaction: z
    .strictObject({ type: z.literal('summarize'), instructions: z.string().max(16_384).optional() })
    .optional(),
  output_config: z.strictObject({ effort: z.enum(['low', 'medium', 'high', 'xhigh', 'max']) }).optional(),
  ...cacheable,
});

export type Request = z.infer<typeof requestSchema>;
export type Block = Request['messages'][number]['content'][number];
