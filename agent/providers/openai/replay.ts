// A response's output as it is sent back when OpenAI stores nothing: unchanged, but for what the API refuses as input.
import type { ResponseInputItem } from 'openai/resources/responses/responses';
import { z } from 'zod';

const rawSchema = z.object({ output: z.array(z.looseObject({ type: z.string() })).catch([]) });

type Item = z.infer<typeof rawSchema>['output'][number];

function asInput({ created_by: _creator, ...item }: Item): Item {
  if (item.type !== 'computer_call') return item;
  const { action, ...call } = item;
  const checks = call.pending_safety_checks;
  if (!Array.isArray(checks) || checks.length === 0) delete call.pending_safety_checks;
  return { ...call, actions: call.actions ?? [action] };
}

export function replayOf(response: unknown): ResponseInputItem[] {
  const { output } = rawSchema.parse(response);
  const newest = output.findLastIndex(({ type }) => type === 'compaction');
  // What came before a compaction may go, but not a call that is yet to be answered.
  const start = output.slice(0, Math.max(newest, 0)).some((item) => 'call_id' in item) ? 0 : Math.max(newest, 0);
  return output.slice(start).map(asInput) as unknown as ResponseInputItem[];
}
